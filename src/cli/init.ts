// `podgate init`.

import { counted } from '../base/words.ts';
import { plain } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { refusePaths } from './flags.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print } from './terminal.ts';

export const initCommand: Command = {
  usage: '',
  summary: 'Write a commented .podgate.yaml and a workflow, overwriting nothing',
  flags: {
    ...Object.fromEntries(Object.entries(SOURCE_FLAGS).filter(([name]) => name === 'cluster' || name === 'level')),
    audit: { help: 'also write a workflow for a weekly audit' },
  },
  async run(args) {
    refusePaths(args);
    const { init } = await import('../commands/init.ts');
    const { written, kept, report } = await init({ ...(await scanOptionsOf(args)), audit: args.has('audit') });
    const { workloads, units, refused, unchecked } = report.summary;
    const remote = report.unchecked.filter(({ code }) => code === 'needs-fetch').length;
    const counts = [
      `${refused} refused on ${report.clusters[0]?.name}`,
      `${unchecked - remote} unchecked`,
      ...(remote > 0 ? [`${remote} to be judged once downloaded, which fetch: true allows`] : []),
    ];
    const found = `Found ${counted(workloads, 'workload')} in ${counted(units, 'unit')}: ${counts.join(', ')}. podgate scan${remote > 0 ? ' --fetch' : ''} has the details.`;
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
