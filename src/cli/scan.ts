// `podgate scan` and `podgate audit`.

import { oneOf } from '../config/flags.ts';
import type { ScanOptions } from '../config/options.ts';
import { EXIT_CODES } from '../report/groups.ts';
import { jsonPieces } from '../report/json.ts';
import { type ScanResult, scanResult } from '../scan/scan.ts';
import type { Command } from './command.ts';
import type { Arguments } from './flags.ts';
import { BASE_FLAGS, REPORT_FLAGS, SERVER_FLAGS, SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print, usesColor } from './terminal.ts';

const FORMATS = ['text', 'json', 'sarif', 'markdown'] as const;
const EXITS = 'Exit 0: passed. 1: the gate failed. 2: something could not be checked, or bad usage.';

async function formatReport(
  { report, readLine }: ScanResult,
  format: (typeof FORMATS)[number],
  color: boolean,
  options: ScanOptions,
): Promise<string | Buffer> {
  if (format === 'json') return Buffer.concat(Array.from(jsonPieces(report), (piece) => Buffer.from(piece)));
  if (format === 'text') return (await import('../report/text.ts')).formatText(report, { color, readLine });
  if (format === 'markdown')
    return (await import('../report/markdown/index.ts')).formatMarkdown(report, { invocation: { options } });
  const [{ formatSarif }, { RULES }] = await Promise.all([
    import('../report/sarif.ts'),
    import('../findings/rules.ts'),
  ]);
  return formatSarif(report, RULES);
}

type Reporter = (options: ScanOptions) => Promise<ScanResult>;

async function runAndReport(args: Arguments, command: Reporter): Promise<number> {
  const format = oneOf('--format', args.one('format'), FORMATS) ?? 'text';
  const output = args.one('output');
  const options = await scanOptionsOf(args);
  const result = await command(options);
  print(await formatReport(result, format, usesColor() && output === undefined, options), output, result.sources());
  return EXIT_CODES[result.report.summary.result];
}

export const scanCommand: Command = {
  usage: '[PATH... | -]',
  summary: 'Predict whether the cluster admits each pod, and name the line to change',
  more: `PATH limits what is judged; Namespaces and policies still come from the whole repository.\n"-" judges rendered manifests from standard input.\n${EXITS}`,
  flags: { ...SOURCE_FLAGS, ...BASE_FLAGS, ...SERVER_FLAGS, ...REPORT_FLAGS },
  run: (args) => runAndReport(args, scanResult),
};

export const auditCommand: Command = {
  usage: '[PATH...]',
  summary: 'Scan, and show how far each namespace could be tightened and what an upgrade breaks',
  more: EXITS,
  flags: {
    ...SOURCE_FLAGS,
    next: { value: 'VERSION', help: 'the version that the cluster moves to next' },
    ...SERVER_FLAGS,
    ...REPORT_FLAGS,
  },
  run: async (args) => runAndReport(args, (await import('../audit/audit.ts')).auditResult),
};
