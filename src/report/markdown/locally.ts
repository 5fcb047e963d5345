// Tells the reader of a red page how to get the same result on their own machine.

import { commandLine, WITHHELD } from '../command.ts';
import type { Report } from '../report.ts';
import { code, fenced } from './escape.ts';
import { paragraphs, type Section } from './layout.ts';
import type { MarkdownOptions } from './options.ts';
import type { Triage } from './verdict.ts';

const MAX_INLINE = 110;
const LABEL = 'To see this locally';

function commandOf({ base, audit, unchecked }: Report, { toFix }: Triage, options: MarkdownOptions): string {
  const isWanted = toFix.length > 0 || unchecked.some(({ status }) => status === 'new');
  if (!isWanted || !(base || options.locate)) return '';
  return commandLine(audit ? 'audit' : 'scan', base?.commit.slice(0, 7), options.invocation);
}

const withholds = (command: string): boolean => command.includes(`=${WITHHELD}`);
// Inline code does not keep runs of white space.
const fitsInline = (command: string): boolean =>
  command.length <= MAX_INLINE && !/\s\s|[^\S ]/.test(command) && !withholds(command);

/** For a short command. It starts with a space. */
export function locallySentence(report: Report, sorted: Triage, options: MarkdownOptions): string {
  const command = commandOf(report, sorted, options);
  return command && fitsInline(command) ? ` ${LABEL}: ${code(command)}.` : '';
}

/** For any other. */
export function locallySection(report: Report, sorted: Triage, options: MarkdownOptions): Section {
  const command = commandOf(report, sorted, options);
  const hint = withholds(command) && `Replace each ${code(WITHHELD)} with the workflow's value, which may be secret.`;
  return {
    items: command && !fitsInline(command) ? [paragraphs([fenced('sh', command), hint])] : [],
    label: () => LABEL,
    spaced: true,
  };
}
