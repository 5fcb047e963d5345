import type { Command } from './command.ts';
import { refusePaths } from './flags.ts';
import { print } from './terminal.ts';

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
