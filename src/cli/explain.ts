// `podgate explain`.

import { oneOf } from '../config/flags.ts';
import { Blob } from '../tree/blob.ts';
import type { Command } from './command.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print, usesColor } from './terminal.ts';

const MORE = `podgate explain                     lists the rules
podgate explain psa/hostPorts       what a rule checks, with a failing and a passing example
podgate explain Deployment/web      the whole decision on a workload; also KIND/NAMESPACE/NAME
kubectl get events | podgate explain -
                                    the causes of a refusal, a warning or a failed start, and their lines

PATH limits where the workload is looked for.
Exit 0: explained. 1: the text holds no such message. 2: bad usage, or no such rule or workload.`;

async function readPasted(): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write('Paste the message, then press Ctrl-D on an empty line.\n');
  const bytes = Buffer.concat(await process.stdin.toArray());
  return new Blob(bytes).text;
}

export const explainCommand: Command = {
  usage: '[RULE | KIND/NAME | -] [PATH...]',
  summary: 'Explain a rule, the decision on a workload, or a pasted admission error',
  more: MORE,
  flags: { ...SOURCE_FLAGS, format: { value: 'text|json', help: "the answer's form. Default: text" } },
  async run(args) {
    const [name, ...paths] = args.positionals;
    const format = oneOf('--format', args.one('format'), ['text', 'json'] as const);
    const question = name === '-' ? { pasted: await readPasted() } : { name };
    const { explain } = await import('../explain/explain.ts');
    const { text, isExplained } = await explain(question, await scanOptionsOf(args, paths), {
      format,
      color: usesColor(),
    });
    print(text);
    return isExplained ? 0 : 1;
  },
};
