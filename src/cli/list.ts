// `podgate list`, and how it shows the ledger.

import { groupBy, unique } from '../base/collections.ts';
import { counted } from '../base/words.ts';
import { oneOf } from '../config/flags.ts';
import { SET_ASIDE } from '../report/coverage.ts';
import type { LedgerFile } from '../report/report.ts';
import { plain, table } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print } from './terminal.ts';

/** The headings of the files that are no unit, in the words of the last line. */
const OTHER_FILES: Record<LedgerFile['state'], string> = {
  judged: 'Read to render those',
  read: 'Read to render those',
  unchecked: 'Unchecked',
  'set-aside': 'Set aside',
};

export const listCommand: Command = {
  usage: '[PATH...]',
  summary: 'Show each manifest, chart, overlay and release found, and what became of every file',
  flags: { ...SOURCE_FLAGS, format: { value: 'text|json', help: "the answer's form. Default: text" } },
  async run(args) {
    const format = oneOf('--format', args.one('format'), ['text', 'json']);
    const listing = await (await import('../commands/list.ts')).list(await scanOptionsOf(args));
    const reasonOf = (id: string): string => listing.unchecked.find(({ unit }) => unit === id)?.reason ?? 'as above';
    const units = listing.units.map(({ id, type, workloads, status }) => [
      type,
      id,
      status === 'checked' ? counted(workloads, 'workload') : `unchecked: ${reasonOf(id)}`,
    ]);
    const { files, objects } = listing.ledger;
    const stateOf = new Map(files.map(({ file, state }) => [file, state]));
    const others = groupBy(listing.skipped, ({ file }) => OTHER_FILES[stateOf.get(file) ?? 'set-aside']);
    const otherLines = unique(Object.values(OTHER_FILES)).flatMap((title) => {
      const own = others.get(title) ?? [];
      const lines = own.map(({ file, reason }) => plain(`  ${file}: ${reason}`));
      return own.length > 0 ? [`${title} (${own.length})`, ...lines, ''] : [];
    });
    const unjudged = objects.map(({ kind, name, unit, code }) => [`${kind}/${name}`, unit, SET_ASIDE[code].why]);
    const states = [...groupBy(files, ({ state }) => state)].map(
      ([state, same]) => `${same.length} ${state.replace('-', ' ')}`,
    );
    const text = [
      ...[`Manifests, charts, overlays and releases (${units.length})`, ...table(units, '  '), ''],
      ...(unjudged.length > 0 ? [`Objects not judged (${unjudged.length})`, ...table(unjudged, '  '), ''] : []),
      ...otherLines,
      `${counted(files.length, 'file')}${states.length > 0 ? `: ${states.sort().join(', ')}` : ''}.`,
      '',
    ];
    print(format === 'json' ? `${JSON.stringify(listing, null, 2)}\n` : text.join('\n'));
    return 0;
  },
};
