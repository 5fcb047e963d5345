// Sprig's arithmetic and conversions.

import { spend } from '../budget.ts';
import { computed, NIL, type Value } from '../value.ts';
import { deriving, type Functions, integerOf, numberOf, type TemplateFunction } from './call.ts';

/** A change of type leaves the value its own. */
function conversion(read: (value: Value) => number, float: boolean): TemplateFunction {
  return ([value = NIL], { tag }) => {
    const own = value.pieces ? (value.pieces.length === 1 ? value.pieces[0]?.tag : undefined) : value.tag;
    return own ? { data: read(value), tag: own, causes: value.causes, float } : computed(read(value), [value], tag);
  };
}

function folding(read: (value: Value) => number, step: (a: number, b: number) => number): TemplateFunction {
  return deriving((...args) => args.map(read).reduce((a, b) => step(a, b)));
}

function steps(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  spend(length);
  return Array.from({ length }, (_, index) => start + index * step);
}

function sequence(make: (...bounds: number[]) => number[]): TemplateFunction {
  return (args, { tag }) => {
    const list = computed([], args, tag);
    return { ...list, data: make(...args.map(integerOf)).map((data) => ({ data, tag: list.tag })) };
  };
}

export const NUMBERS: Functions = {
  int: conversion(integerOf, false),
  int64: conversion(integerOf, false),
  atoi: conversion(integerOf, false),
  float64: conversion(numberOf, true),
  add: folding(integerOf, (a, b) => a + b),
  sub: folding(integerOf, (a, b) => a - b),
  mul: folding(integerOf, (a, b) => a * b),
  div: folding(integerOf, (a, b) => Math.trunc(a / b)),
  mod: folding(integerOf, (a, b) => a % b),
  max: folding(integerOf, Math.max),
  min: folding(integerOf, Math.min),
  addf: folding(numberOf, (a, b) => a + b),
  subf: folding(numberOf, (a, b) => a - b),
  mulf: folding(numberOf, (a, b) => a * b),
  divf: folding(numberOf, (a, b) => a / b),
  maxf: folding(numberOf, Math.max),
  minf: folding(numberOf, Math.min),
  add1: deriving((value) => integerOf(value) + 1),
  floor: deriving((value) => Math.floor(numberOf(value))),
  ceil: deriving((value) => Math.ceil(numberOf(value))),
  round: deriving((value, places) => Math.round(numberOf(value) * 10 ** integerOf(places)) / 10 ** integerOf(places)),
  add1f: deriving((value) => numberOf(value) + 1),
  seq: deriving((...args) => {
    const bounds = args.map(integerOf);
    const [start = 1, end = 0] = bounds.length > 1 ? [bounds[0], bounds.at(-1)] : [1, bounds[0]];
    const direction = end < start ? -1 : 1;
    return steps(start, end + direction, bounds.length > 2 ? (bounds[1] ?? 0) : direction).join(' ');
  }),
  until: sequence((count = 0) => steps(0, count, Math.sign(count))),
  untilStep: sequence((start = 0, stop = 0, step = 0) => steps(start, stop, step)),
};
