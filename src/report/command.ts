// Writes the shell command that repeats a scan.

import type { ScanOptions } from '../config/options.ts';

/** Stands for text that may hold a secret. GitHub masks secrets in a log, but not in a comment. */
export const WITHHELD = '...';
const ONLY_SWITCHES = /^(?:[\w.[\]-]+=(?:true|false|null)(?:,|$))+$/;

function quoted(word: string): string {
  return /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

const withheld = (pair: string): string => pair.replace(/=.*/s, `=${WITHHELD}`);

/** How a scan was run. */
export interface Invocation {
  options: ScanOptions;
  /** Where it ran, from the repository's root. */
  folder?: string;
}

/** It has every option that can change the result. */
export function commandLine(command: 'scan' | 'audit', base: string | undefined, invocation?: Invocation): string {
  const { options = {}, folder } = invocation ?? {};
  const flags: Record<string, string | string[] | boolean | undefined> = {
    base,
    'changed-only': base !== undefined && options.changedOnly,
    'policy-from': base && options.policyFrom,
    next: command === 'audit' && options.next,
    cluster: options.clusters,
    engines: options.engines,
    level: options.level,
    namespace: options.namespace,
    values: options.values,
    set: options.set?.map((pair) => (ONLY_SWITCHES.test(pair) ? pair : withheld(pair))),
    'no-variants': options.variants === false,
    exclude: options.exclude,
    generator: options.generators?.map(withheld),
    config: options.config,
    fetch: options.fetch,
    images: options.images,
    server: options.server,
    timeout: options.timeoutSeconds?.toString(),
    'fail-on': options.failOn,
    unchecked: options.unchecked,
  };
  const flagWords = (name: string, value: string | true): string[] =>
    value === true ? [`--${name}`] : value.startsWith('-') ? [`--${name}=${value}`] : [`--${name}`, value];
  const asPath = (path: string): string => quoted(path.startsWith('-') ? `./${path}` : path);
  return [
    ...(folder ? ['cd', asPath(folder), '&&'] : []),
    'podgate',
    command,
    ...(options.stdin === undefined ? [] : ['-']),
    ...(options.paths ?? []).map(asPath),
    ...Object.entries(flags)
      .flatMap(([name, given]) => [given].flat().flatMap((value) => (value ? flagWords(name, value) : [])))
      .map(quoted),
  ].join(' ');
}
