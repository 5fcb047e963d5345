import { groupBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { oneOf } from '../config/flags.ts';
import { SET_ASIDE } from '../report/coverage.ts';
import { plain, table } from '../report/text/style.ts';
import type { Command } from './command.ts';
import type { Arguments } from './flags.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print } from './terminal.ts';

// The commands that help to adopt podgate in a repository.

function refusePaths({ positionals: [first] }: Arguments): void {
  if (first !== undefined) throw new UsageError(`unexpected argument "${first}"`);
}

export const listCommand: Command = {
  usage: '[PATH...]',
  summary: 'Show each unit found, and what became of every file',
  flags: { ...SOURCE_FLAGS, format: { value: 'text|json', help: 'default: text' } },
  async run(args) {
    const format = oneOf('--format', args.one('format'), ['text', 'json']);
    const listing = await (await import('../commands/list.ts')).list(await scanOptionsOf(args));
    const reasonOf = (id: string): string => listing.unchecked.find(({ unit }) => unit === id)?.reason ?? 'as above';
    const units = listing.units.map(({ id, type, workloads, status }) => [
      type,
      id,
      status === 'checked' ? counted(workloads, 'workload') : `unchecked: ${reasonOf(id)}`,
    ]);
    const skipped = listing.skipped.map(({ file, reason }) => plain(`  ${file}: ${reason}`));
    const { files, objects } = listing.ledger;
    const unjudged = objects.map(({ kind, name, unit, code }) => [`${kind}/${name}`, unit, SET_ASIDE[code].why]);
    const states = [...groupBy(files, ({ state }) => state)].map(
      ([state, same]) => `${same.length} ${state.replace('-', ' ')}`,
    );
    const text = [
      ...[`Units (${units.length})`, ...table(units, '  '), ''],
      ...(unjudged.length > 0 ? [`Objects not judged (${unjudged.length})`, ...table(unjudged, '  '), ''] : []),
      ...[`Skipped (${skipped.length})`, ...skipped, ''],
      `${counted(files.length, 'file')}${states.length > 0 ? `: ${states.sort().join(', ')}` : ''}.`,
      '',
    ];
    print(format === 'json' ? `${JSON.stringify(listing, null, 2)}\n` : text.join('\n'));
    return 0;
  },
};

export const initCommand: Command = {
  usage: '',
  summary: 'Write a commented .podgate.yaml and a workflow, overwriting nothing',
  flags: Object.fromEntries(Object.entries(SOURCE_FLAGS).filter(([name]) => name === 'cluster' || name === 'level')),
  async run(args) {
    refusePaths(args);
    const { written, kept, report } = await (await import('../commands/init.ts')).init(await scanOptionsOf(args));
    const { workloads, units, refused, unchecked } = report.summary;
    const found = `Found ${counted(workloads, 'workload')} in ${counted(units, 'unit')}: ${refused} refused on ${report.clusters[0]?.name}, ${unchecked} unchecked. podgate scan has the details.`;
    print(
      [
        ...written.map((file) => `Wrote ${file}`),
        ...kept.map((file) => `Kept ${file}, which exists`),
        plain(found),
        '',
      ].join('\n'),
    );
    return 0;
  },
};

export const snapshotCommand: Command = {
  usage: '',
  summary: "Record the cluster's Namespaces, policies and grants, through your kubectl",
  more: 'It only reads, and never asks for Secrets. Name the file under state in .podgate.yaml.',
  flags: {
    context: { value: 'NAME', help: 'a kubeconfig context. Default: the current one' },
    output: { value: 'FILE', help: 'default: standard output' },
  },
  async run(args) {
    refusePaths(args);
    print(
      await (await import('../commands/snapshot.ts')).snapshot({ context: args.one('context') }),
      args.one('output'),
    );
    return 0;
  },
};
