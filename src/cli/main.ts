#!/usr/bin/env node
// Picks the command, and turns its result or error into an exit status.

import manifest from '../../package.json' with { type: 'json' };
import { InputError, messageOf, UsageError } from '../base/errors.ts';
import { nearest } from '../base/words.ts';
import { plain } from '../report/text/style.ts';
import { withRedactedError } from '../scan/redact/redact.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './commands.ts';
import { Arguments, describeFlags } from './flags.ts';
import { clearProgress, print } from './terminal.ts';

const BAD_USAGE = 2;

function overview(): string {
  const commands = Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(10)}${summary}`);
  const examples = [
    'podgate scan',
    'podgate scan charts/api --values envs/prod.yaml --level restricted',
    'podgate scan --cluster openshift@4.16 --base origin/main',
    'helm template ./chart | podgate scan -',
  ];
  return [
    'podgate: will the cluster admit this pod, and if not, which line do I change?',
    '',
    'Usage: podgate COMMAND [FLAGS]',
    '',
    ...commands,
    '',
    ...examples.map((line) => `  ${line}`),
    '',
    'podgate COMMAND --help lists its flags.',
    '',
  ].join('\n');
}

function helpOf(name: string, { usage, summary, flags, more }: Command): string {
  return [
    `Usage: podgate ${name} ${usage}`.trimEnd(),
    '',
    `${summary}.`,
    '',
    ...describeFlags(flags),
    ...(more ? ['', more] : []),
    '',
  ].join('\n');
}

async function main([first, ...rest]: string[]): Promise<number> {
  const wantsHelp = [first, ...rest].some((arg) => arg === '--help' || arg === '-h') || first === 'help';
  const name = (first === 'help' ? rest[0] : first) ?? '';
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (['--version', '-v', 'version'].includes(name)) print(`${manifest.version}\n`);
  else if (wantsHelp) print(command ? helpOf(name, command) : overview());
  else if (command) return command.run(Arguments.parse(rest, command.flags));
  else if (first === undefined) {
    process.stderr.write(overview());
    return BAD_USAGE;
  } else
    throw new UsageError(
      `unknown command "${name}"; did you mean "podgate ${nearest(name, Object.keys(COMMANDS), 2) ?? `scan ${name}`}"?`,
    );
  return 0;
}

function fail(error: unknown): number {
  clearProgress();
  const isExpected = error instanceof UsageError || error instanceof InputError;
  const text = isExpected || !(error instanceof Error) ? messageOf(error) : `internal error: ${error.stack}`;
  for (const line of text.split('\n')) process.stderr.write(`podgate: ${plain(line)}\n`);
  return BAD_USAGE;
}

let isOutputLost = false;
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader that stops early, such as head, is no failure.
  if (error.code === 'EPIPE') return;
  isOutputLost = true;
  process.exitCode = fail(new UsageError(`cannot write to standard output: ${error.code ?? error.message}`));
});
process.stderr.on('error', () => undefined);

void withRedactedError(main(process.argv.slice(2)))
  .catch(fail)
  .then((status) => {
    if (!isOutputLost) process.exitCode = status;
  });
