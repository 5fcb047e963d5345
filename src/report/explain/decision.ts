// Writes the explanation of a workload's verdict.

import type { Place } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import { plain, type Style } from '../text/style.ts';
import { WIDTH, wrapped } from './wrap.ts';

export interface Entry {
  text: string;
  place?: Place;
  details?: Entry[];
}

/** How one workload fares on one cluster, stage by stage. */
export interface DecisionAccount {
  workload: string;
  /** All in which it fares this way. */
  units: string[];
  cluster: string;
  admitted: boolean;
  verdict: string;
  stages: Entry[];
}

function entryLines({ text, place, details = [] }: Entry, indent: string, style: Style): string[] {
  const lines = wrapped(text, indent, `${indent}    `);
  const last = lines.pop() ?? '';
  const where = place ? plain(`${place.file}:${place.line}`) : '';
  const gap = last.length + where.length < WIDTH ? '  ' : `\n${indent}    `;
  return [
    ...lines,
    (indent ? last : style.bold(last)) + (where && gap + style.cyan(where)),
    ...details.flatMap((entry) => entryLines(entry, `${indent}  `, style)),
  ];
}

export function decisionLines(account: DecisionAccount, style: Style): string[] {
  const { workload, units, cluster, admitted, verdict, stages } = account;
  return [
    style.bold(plain(`${workload} in ${listed(units)}, on ${cluster}`)),
    '',
    ...stages.flatMap((stage) => [...entryLines(stage, '', style), '']),
    `${style.bold(admitted ? style.green('Admitted:') : style.red('Refused:'))} ${plain(verdict)}`,
    '',
  ];
}
