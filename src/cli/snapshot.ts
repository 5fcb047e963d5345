// `podgate snapshot`.

import { redact } from '../scan/redact/redact.ts';
import type { Command } from './command.ts';
import { refusePaths } from './flags.ts';
import { print } from './terminal.ts';

export const snapshotCommand: Command = {
  usage: '',
  summary: "Record the cluster's Namespaces, accounts, policies, quotas and grants, or its pods, through your kubectl",
  more: 'It only reads, and never asks for Secrets. Name the file under state in .podgate.yaml, or with --pods under running.',
  flags: {
    pods: { help: 'record the pods that run: one for each owner and shape, with only what admission reads' },
    namespace: { value: 'NAME', help: 'with --pods, record only this namespace; repeatable' },
    context: { value: 'NAME', help: 'a kubeconfig context. Default: the current one' },
    output: { value: 'FILE', help: 'the file to write to. Default: standard output' },
  },
  async run(args) {
    refusePaths(args);
    print(
      await (await import('../commands/snapshot.ts')).snapshot({
        context: args.one('context'),
        pods: args.has('pods'),
        namespaces: args.all('namespace'),
        onWarning: (message) => process.stderr.write(`podgate: ${redact(message)}\n`),
      }),
      args.one('output'),
    );
    return 0;
  },
};
