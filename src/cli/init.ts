import { counted } from '../base/words.ts';
import { plain } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { refusePaths } from './flags.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print } from './terminal.ts';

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
