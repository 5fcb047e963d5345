// Gives explain's answers as JSON. Later releases only add fields.

import type { Rule } from '../../admission/rule.ts';
import type { DecisionAccount } from './decision.ts';
import type { PasteAccount } from './paste.ts';
import { type RuleLesson, scriptOf } from './rule.ts';

function document(fields: object): string {
  return `${JSON.stringify({ version: 1, ...fields }, null, 2)}\n`;
}

export function rulesJson(lessons: readonly RuleLesson[]): string {
  const entry = ({ id, summary, remedy, versions }: Rule): object => ({ id, summary, remedy, versions });
  const rules = lessons.map(({ rule, failing, passing }) => ({
    ...entry(rule),
    failing: failing && scriptOf(failing),
    passing: passing && scriptOf(passing),
  }));
  return document({ rules });
}

export function decisionsJson(decisions: readonly DecisionAccount[]): string {
  return document({ decisions });
}

export function pasteJson({ messages, omitted, lookalikes }: PasteAccount): string {
  const entries = messages.map(({ label, isRefusal, headline, whereabouts, notes, ...message }) => ({
    ...message,
    workloads: whereabouts.workloads,
    basis: whereabouts.basis,
    findings: whereabouts.report?.findings ?? [],
    notes: [...notes, ...whereabouts.notes],
  }));
  return document({ messages: entries, omitted, lookalikes });
}
