// `podgate table`.

import { UsageError } from '../base/errors.ts';
import { table } from '../commands/table.ts';
import { plain } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print } from './terminal.ts';

export const tableCommand: Command = {
  usage: '[PATH...]',
  summary: "Write into each chart's README the PSA level and the SCC that it needs",
  more: 'Exit 0: done. 1: with --check, a table is stale. 2: a chart could not be rendered, or there is none.',
  flags: { check: { help: 'write nothing, and fail if a table is stale' }, ...SOURCE_FLAGS },
  async run(args) {
    const check = args.has('check');
    const { files, failed } = await table({ ...(await scanOptionsOf(args)), check });
    if (files.length + failed.length === 0) throw new UsageError('there is no chart here to make a table for');
    const stateOf = (wasStale: boolean): string =>
      !wasStale ? 'is up to date' : check ? 'is stale; run podgate table' : 'was written';
    const lines = [
      ...files.map(({ file, wasStale }) => `The table in ${file} ${stateOf(wasStale)}.`),
      ...failed.map(({ chart, reason }) => `${chart} has no table: ${reason}`),
    ];
    print(`${lines.map(plain).join('\n')}\n`);
    return failed.length > 0 ? 2 : Number(check && files.some(({ wasStale }) => wasStale));
  },
};
