// `podgate fix`, and how it shows its edits.

import { uniqueBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { counted, listed } from '../base/words.ts';
import { EXIT_CODES } from '../report/groups.ts';
import { diffLines, plain, styleOf } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print, usesColor } from './terminal.ts';

const MAX_ENTRIES = 30;

/** Each fix's title, and each note the first time that it applies. */
function entries(fixes: [label: string, fix: { summary: string; note?: string }][]): string[] {
  const distinct = uniqueBy(fixes, ([label, { summary }]) => label + summary);
  const notes = new Set<string | undefined>([undefined]);
  const lines = distinct.slice(0, MAX_ENTRIES).flatMap(([label, { summary, note }]) => {
    const isNew = !notes.has(note) && notes.add(note);
    return [`${label}: ${summary}`, ...(isNew ? [`  ${note}`] : [])];
  });
  return [...lines, ...(distinct.length > MAX_ENTRIES ? [`and ${distinct.length - MAX_ENTRIES} more`] : [])].map(plain);
}

export const fixCommand: Command = {
  usage: '[PATH...]',
  summary: 'Apply the verified hardening that gets a pod admitted',
  more: 'It never applies a grant. Verified means that the pod is admitted, not that the program still works.\nThe exit status is that of a scan after the edits; with --dry-run, 1 if there are any.',
  flags: {
    all: { help: 'also apply the edits that change behaviour, and hardening that leaves a pod refused' },
    'dry-run': { help: 'show the diff, and write nothing' },
    ...SOURCE_FLAGS,
  },
  async run(args) {
    if (args.positionals.includes('-')) throw new UsageError('fix edits files, and standard input is none');
    const dryRun = args.has('dry-run');
    const { files, applied, advice, notes, heldBack, report } = await (await import('../commands/fix.ts')).fix({
      ...(await scanOptionsOf(args)),
      all: args.has('all'),
      dryRun,
    });
    const { errors, unchecked, result } = report.summary;
    const outcome =
      files.length === 0
        ? 'Nothing to change'
        : `${dryRun ? 'Would change' : 'Changed'} ${counted(files.length, 'file')}`;
    const rest = [
      errors > 0 && `${counted(errors, 'error')} ${dryRun ? 'would remain' : errors === 1 ? 'remains' : 'remain'}`,
      heldBack > 0 && `--all would clear ${heldBack}, by edits that change behaviour or leave a pod refused`,
      unchecked > 0 && `${unchecked} unchecked, which podgate scan lists`,
    ];
    const caveat = files.length > 0 ? ['The edits are verified for admission; test that the programs still work.'] : [];
    print(
      [
        ...files.flatMap(({ diff }) => diffLines(diff, styleOf(usesColor()))),
        ...(files.length > 0 ? [''] : []),
        ...entries(
          applied.map((one) => [`${listed(one.files)}${one.changesBehaviour ? ' (changes behaviour)' : ''}`, one]),
        ),
        ...entries(advice.map((one) => [`left, in ${listed(one.workloads)}`, one])),
        ...notes.map((note) => plain(`note: ${note}`)),
        ...caveat,
        `${[outcome, ...rest].filter(Boolean).join('; ')}.`,
        '',
      ].join('\n'),
    );
    return Math.max(EXIT_CODES[result], dryRun && files.length > 0 ? 1 : 0);
  },
};
