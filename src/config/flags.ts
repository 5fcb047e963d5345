// Decides whether the options of a command make sense, before any file is read.

import { ENGINES } from '../admission/engines.ts';
import { UsageError } from '../base/errors.ts';
import { LEVELS } from '../cluster/levels.ts';
import type { ClusterSettings, FailOn } from './config.ts';
import type { ScanOptions } from './options.ts';

export const NAMESPACE_NAME = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;

/** A command of the user's own. It never comes from the scanned repository. */
export interface GeneratorCommand {
  name: string;
  command: string;
}

/** The options whose values are typed by a person, checked and parsed. */
export interface Flags {
  clusters: string[];
  /** Laid over each cluster's settings. */
  overrides: ClusterSettings;
  policyFrom: 'base' | 'head';
  failOn: FailOn | undefined;
  unchecked: 'error' | 'warning' | undefined;
  generators: GeneratorCommand[];
}

export function oneOf<T extends string>(flag: string, value: string | undefined, allowed: readonly T[]): T | undefined {
  const found = allowed.find((candidate) => candidate === value);
  if (value !== undefined && !found)
    throw new UsageError(`${flag} is "${value}"; it must be one of ${allowed.join(', ')}`);
  return found;
}

function overridesOf({ engines, level, namespace, next }: ScanOptions): ClusterSettings {
  if (namespace !== undefined && !NAMESPACE_NAME.test(namespace))
    throw new UsageError(`--namespace is "${namespace}", which is not a valid name`);
  const names = engines
    ?.flatMap((list) => list.split(','))
    .flatMap((name) => oneOf('--engines', name.trim(), ENGINES) ?? []);
  const given = { engines: names?.length ? names : undefined, level: oneOf('--level', level, LEVELS), namespace, next };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

function parseGenerator(text: string): GeneratorCommand {
  const [, name, command] = /^([\w.-]+)=(.+)$/s.exec(text.trim()) ?? [];
  if (!name || !command) throw new UsageError(`--generator is "${text}"; it must be NAME=COMMAND`);
  return { name, command };
}

export function parseFlags(options: ScanOptions): Flags {
  return {
    clusters: options.clusters ?? [],
    overrides: overridesOf(options),
    policyFrom: oneOf('--policy-from', options.policyFrom, ['base', 'head']) ?? 'base',
    failOn: oneOf('--fail-on', options.failOn, ['error', 'warning', 'never']),
    unchecked: oneOf('--unchecked', options.unchecked, ['error', 'warning']),
    generators: (options.generators ?? []).map(parseGenerator),
  };
}
