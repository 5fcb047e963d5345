// Writes the explanation of a rule.

import type { Rule } from '../../admission/rule.ts';
import { shortened } from '../../base/words.ts';
import { type Style, table } from '../text/style.ts';
import { wrapped } from './wrap.ts';

/** One side of an example, ready to scan. */
export interface Trial {
  flags: string[];
  /** Manifests to pipe in. Absent when the example needs files. */
  stdin?: string;
  files: Record<string, string>;
  /** Files to commit before `files` are written. */
  base?: Record<string, string>;
}

export interface RuleLesson {
  rule: Rule;
  failing?: Trial;
  passing?: Trial;
}

const MAX_SUMMARY = 86;

function writing(files: Record<string, string>): string[] {
  return Object.entries(files).flatMap(([path, text]) => [
    ...(path.includes('/') ? [`mkdir -p ${path.slice(0, path.lastIndexOf('/'))}`] : []),
    `cat > ${path} <<'EOF'\n${text}EOF`,
  ]);
}

/** Commands for a POSIX shell. They are not indented, so that they can be pasted. */
export function scriptOf({ flags, stdin, files, base }: Trial): string {
  if (stdin !== undefined) return `${['podgate scan -', ...flags].join(' ')} <<'EOF'\n${stdin}EOF`;
  return [
    'cd "$(mktemp -d)"',
    ...(base ? [...writing(base), 'git init -q && git add . && git commit -qm base'] : []),
    ...writing(files),
    ['podgate scan', ...flags].join(' '),
  ].join('\n');
}

export function ruleLines({ id, summary, versions, remedy }: Rule, style: Style): string[] {
  return [style.bold(id), ...[summary, versions, `Remedy: ${remedy}`].flatMap((text) => wrapped(text, '  ')), ''];
}

export function lessonLines({ rule, failing, passing }: RuleLesson, style: Style): string[] {
  return [
    ...ruleLines(rule, style),
    ...(failing ? [style.red('# Fails:'), scriptOf(failing), ''] : []),
    ...(passing ? [style.green('# Passes:'), scriptOf(passing), ''] : []),
  ];
}

export function ruleListLines(rules: readonly Rule[]): string[] {
  const rows = rules.map(({ id, summary }) => [id, shortened(summary.replace(/\. .*/, '.'), MAX_SUMMARY)]);
  return [...table(rows), '', 'podgate explain RULE shows the remedy, with a failing and a passing example.', ''];
}
