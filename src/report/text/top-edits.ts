// Decides the few edits that clear most of a long report.

import { groupBy, unique } from '../../base/collections.ts';
import { counted, listed, shortened } from '../../base/words.ts';
import { ruleOf } from '../../findings/rules.ts';
import { adviceFor } from '../advice.ts';
import { type RootCause, rootCauses } from '../causes.ts';
import { allFindings, lackedSettings, placeKey } from '../diagnose.ts';
import type { Finding, Report } from '../report.ts';
import { plain, type Style } from './style.ts';

const MAX_EDITS = 5;
const ENOUGH = 0.8;
const MAX_WORDS = 200;

interface Edit {
  words: string;
  place: string;
  clears: number;
}

function editsOf({ trigger, diagnostics, findings }: RootCause, report: Report): Edit[] {
  if (trigger)
    return [{ words: `Undo the change: ${trigger.note}`, place: placeKey(trigger), clears: findings.length }];
  return diagnostics.map((diagnostic) => {
    const { first, message } = diagnostic;
    const lacked = lackedSettings(diagnostic);
    const [unknown] = first.dependsOn ?? [];
    if (unknown)
      return { words: `Set ${unknown.setting}`, place: '.podgate.yaml', clears: allFindings(diagnostic).length };
    const [fix] = adviceFor(diagnostic, report).fixes;
    // A container's missing fields are one edit wherever they are, unless setting them would break it.
    const words =
      lacked.length > 0 && fix?.kind !== 'advice' && !fix?.changesBehaviour
        ? `Set ${lacked.sort().join(', ')}`
        : (fix?.summary ?? ruleOf(first.rule)?.remedy ?? message);
    return { words, place: placeKey(first), clears: allFindings(diagnostic).length };
  });
}

const total = (edits: readonly { clears: number }[]): number => edits.reduce((sum, { clears }) => sum + clears, 0);

/** @param findings those to clear. The same edit in several places counts as one. */
export function topEditLines(findings: readonly Finding[], report: Report, style: Style): string[] {
  const ranked = [
    ...groupBy(
      rootCauses(findings, report).flatMap((cause) => editsOf(cause, report)),
      ({ words }) => words,
    ),
  ]
    .map(([words, same]) => ({ words, clears: total(same), places: unique(same.map(({ place }) => place)) }))
    .sort((a, b) => b.clears - a.clears)
    .slice(0, MAX_EDITS);
  const chosen = ranked.filter((_, index) => total(ranked.slice(0, index)) < ENOUGH * findings.length);
  if (chosen.length === 0) return [];
  const width = `${chosen[0]?.clears}`.length;
  const subject = chosen.length > 1 ? `These ${chosen.length} edits clear` : 'This edit clears';
  return [
    style.bold(`${subject} ${total(chosen)} of ${counted(findings.length, 'finding')}:`),
    ...chosen.flatMap(({ words, clears, places }) => [
      `  ${`${clears}`.padStart(width)}  ${plain(shortened(words, MAX_WORDS))}`,
      `  ${' '.repeat(width)}  ${style.dim(plain(`at ${listed(places, 2)}`))}`,
    ]),
    '',
  ];
}
