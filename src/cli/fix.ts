import { UsageError } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { EXIT_CODES } from '../report/groups.ts';
import { diffLines, styleOf } from '../report/text/style.ts';
import type { Command } from './command.ts';
import { SOURCE_FLAGS, scanOptionsOf } from './scan-flags.ts';
import { print, usesColor } from './terminal.ts';

export const fixCommand: Command = {
  usage: '[PATH...]',
  summary: 'Apply the verified edits that add missing hardening',
  more: 'It never applies a grant. Verified means that the pod is admitted, not that the program still works.\nThe exit status is that of a scan after the edits; with --dry-run, 1 if there are any.',
  flags: {
    all: { help: 'also the edits that change behaviour, such as removing a hostPath' },
    'dry-run': { help: 'show the diff, and write nothing' },
    ...SOURCE_FLAGS,
  },
  async run(args) {
    if (args.positionals.includes('-')) throw new UsageError('fix edits files, and standard input is none');
    const dryRun = args.has('dry-run');
    const { files, heldBack, report } = await (await import('../commands/fix.ts')).fix({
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
      heldBack > 0 && `--all would clear ${heldBack}, by edits that change behaviour`,
      unchecked > 0 && `${unchecked} unchecked, which podgate scan lists`,
    ];
    const caveat = files.length > 0 ? ['The edits are verified for admission; test that the programs still work.'] : [];
    print(
      [
        ...files.flatMap(({ diff }) => diffLines(diff, styleOf(usesColor()))),
        ...caveat,
        `${[outcome, ...rest].filter(Boolean).join('; ')}.`,
        '',
      ].join('\n'),
    );
    return Math.max(EXIT_CODES[result], dryRun && files.length > 0 ? 1 : 0);
  },
};
