// Decides what a question is about: a rule, a workload or a pasted message.

import { UsageError } from '../base/errors.ts';
import { nearest } from '../base/words.ts';
import type { ScanOptions } from '../config/options.ts';
import { RULES } from '../findings/rules.ts';
import { decisionLines } from '../report/explain/decision.ts';
import { decisionsJson, pasteJson, rulesJson } from '../report/explain/json.ts';
import { pasteLines } from '../report/explain/paste.ts';
import { lessonLines, ruleLines, ruleListLines } from '../report/explain/rule.ts';
import { type Style, styleOf } from '../report/text/style.ts';
import { explainPaste } from './paste.ts';
import { findRules, isRuleFamily, lessonOf } from './rule.ts';
import { explainWorkload } from './workload.ts';

/** Pasted text; or a rule or workload by name, with none for the list of rules. */
export type Question = { pasted: string } | { name?: string };

export interface Answer {
  text: string;
  /** False for pasted text that holds no admission message. */
  isExplained: boolean;
}

const MAX_IN_FULL = 6;

function rulesLines(name: string, style: Style): string[] {
  const rules = findRules(name);
  if (rules.length === 1) return rules.flatMap((rule) => lessonLines(lessonOf(rule), style));
  if (rules.length > MAX_IN_FULL) return ruleListLines(rules);
  return [...rules.flatMap((rule) => ruleLines(rule, style)), 'Name one of these in full to see its examples.', ''];
}

/** A slip in the family, as in `pas/hostPorts`, is still about a rule. */
function namesRule(name: string): boolean {
  const [first = '', ...rest] = name.split('/');
  const ids = RULES.map(({ id }) => id);
  const isSlip = first.length <= 4 && !/^(?:pods?|jobs?|po|sts|ds|rs|rc|cj|dc)$/i.test(first) && nearest(name, ids, 2);
  return rest.length === 0 || isRuleFamily(first) || Boolean(isSlip);
}

export interface AnswerForm {
  format?: 'text' | 'json';
  color?: boolean;
}

export async function explain(
  question: Question,
  options: ScanOptions = {},
  { format, color = false }: AnswerForm = {},
): Promise<Answer> {
  const style = styleOf(color);
  const answer = (json: () => string, lines: () => string[], isExplained = true): Answer => ({
    text: format === 'json' ? json() : lines().join('\n'),
    isExplained,
  });
  if ('pasted' in question) {
    if (!question.pasted.trim()) throw new UsageError('standard input is empty; pipe in an event or a log line');
    const account = await explainPaste(question.pasted, options);
    return answer(
      () => pasteJson(account),
      () => pasteLines(account, style),
      account.messages.length > 0,
    );
  }
  const { name } = question;
  if (name === undefined)
    return answer(
      () => rulesJson(RULES.map((rule) => ({ rule }))),
      () => ruleListLines(RULES),
    );
  if (/\s/.test(name)) throw new UsageError('a message goes on standard input: podgate explain - < message.txt');
  if (namesRule(name))
    return answer(
      () => rulesJson(findRules(name).map(lessonOf)),
      () => rulesLines(name, style),
    );
  const accounts = await explainWorkload(name, options);
  return answer(
    () => decisionsJson(accounts),
    () => accounts.flatMap((account) => decisionLines(account, style)),
  );
}
