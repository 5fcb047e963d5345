// Finds the add-on settings that many warnings hang on, since one line of configuration settles them all.

import { groupBy } from '../base/collections.ts';
import { counted } from '../base/words.ts';
import type { Finding } from './report.ts';

/** Fewer warnings are as quickly read one by one. */
const MIN_WARNINGS = 3;

export interface UnknownSetting {
  /** Its key in the configuration, such as `addons.istio.cni`. */
  setting: string;
  about: string;
  findings: Finding[];
}

/** The one that settles most comes first. */
export function unknownSettings(findings: readonly Finding[], least = MIN_WARNINGS): UnknownSetting[] {
  const uses = findings.flatMap((finding) => (finding.dependsOn ?? []).map((one) => ({ ...one, finding })));
  return [...groupBy(uses, ({ setting }) => setting).values()]
    .map((same) => ({ setting: same[0].setting, about: same[0].about, findings: same.map(({ finding }) => finding) }))
    .filter((one) => one.findings.length >= least)
    .sort((a, b) => b.findings.length - a.findings.length);
}

export function describeUnknownSetting({ setting, about, findings }: UnknownSetting): string {
  return `Set ${setting} in .podgate.yaml first: ${counted(findings.length, 'finding')} depend on ${about}. Each then goes away or becomes certain.`;
}

/** The findings without the words that they all share, which stand once above them. */
export function inBrief(findings: readonly Finding[]): Finding[] {
  return findings.map((one) => ({ ...one, message: one.found ?? one.message }));
}
