// `podgate init`.

import { counted, listed } from '../base/words.ts';
import { ACTION_STUB } from '../commands/init-workflows.ts';
import { plain } from '../report/text/style.ts';
import { serverRights } from '../server/rights.ts';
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
    server: { help: 'write nothing, and print the least RBAC that scan --server needs' },
  },
  async run(args) {
    refusePaths(args);
    if (args.has('server')) {
      print(serverRights());
      return 0;
    }
    const { init } = await import('../commands/init.ts');
    const { written, kept, lacking, needsFetch, report } = await init({
      ...(await scanOptionsOf(args)),
      audit: args.has('audit'),
    });
    const { workloads, refused, unchecked } = report.summary;
    const remote = report.unchecked.filter(({ code }) => code === 'needs-fetch').length;
    const counts = [
      `${refused} refused on ${listed(report.clusters.map(({ name }) => name))}`,
      `${unchecked - remote} unchecked`,
      ...(remote > 0 ? [`${remote} to be judged once downloaded, which fetch: true allows`] : []),
    ];
    const found = `Found ${counted(workloads, 'workload')}: ${counts.join(', ')}. podgate scan${needsFetch ? ' --fetch' : ''} has the details.`;
    const workflows = written.filter((file) => file.startsWith('.github/'));
    const toFill = `Before you commit, replace ${ACTION_STUB} in ${workflows.join(' and ')} with the repository that holds podgate and a commit of it.`;
    print(
      [
        ...written.map((file) => `Wrote ${file}`),
        ...kept.map((file) => `Kept ${file}, which exists`),
        ...lacking.map(({ unit, key }) => plain(`${unit} does not render without the value ${key}`)),
        plain(found),
        ...(workflows.length > 0 ? [toFill] : []),
        '',
      ].join('\n'),
    );
    return 0;
  },
};
