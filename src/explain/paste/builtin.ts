// Reads the refusals of the API server's other built-in plugins, and of GKE Autopilot.

import { uniqueBy } from '../../base/collections.ts';
import { shortened } from '../../base/words.ts';
import type { NamedWorkload } from './message.ts';
import { commonNamespace, subjectOf } from './subject.ts';
import { NAME, Passage, tightPattern } from './text.ts';

export interface BuiltinRefusal extends NamedWorkload {
  rule: string;
  /** Who refused, such as `the LimitRanger plugin`. */
  source: string;
  /** The server's words. */
  said: string;
  /** The account, class or quota that they name. */
  name?: string;
  /** A quota is full, perhaps of pods that only the cluster knows. */
  isUsage: boolean;
}

const MAX_WORDS = 300;
const RESOURCE = '[\\w./-]{1,80}?';
const OBJECT = `(?<name>${NAME}?)`;

const READERS: [rule: string, source: string, pattern: string][] = [
  [
    'kube/serviceAccount',
    'the ServiceAccount plugin',
    `error looking up service account (?<namespace>${NAME})/${OBJECT}:`,
  ],
  [
    'kube/priorityClass',
    'the Priority plugin',
    `no PriorityClass with name ${OBJECT} was found|the (?:integer value of priority|string value of PreemptionPolicy) \\(`,
  ],
  [
    'kube/runtimeClass',
    'the RuntimeClass plugin',
    `pod rejected: (?:RuntimeClass "${OBJECT}" not found|Pod(?:'s)? Overhead)|conflict: runtimeClass\\.scheduling`,
  ],
  [
    'kube/limitRange',
    'the LimitRanger plugin',
    `\\[?(?:(?:maximum|minimum) ${RESOURCE} usage|(?:cpu|memory|ephemeral-storage) max limit to request ratio) per (?:Container|Pod) is`,
  ],
  [
    'kube/limitRange',
    'API validation',
    `(?:Pod "(?<pod>${NAME})" is invalid: \\[?)?spec\\.(?:initC|c)ontainers\\[\\d{1,3}\\]\\.resources\\.requests: Invalid value: "[\\w.]{1,30}": must be less than or equal to`,
  ],
  [
    'kube/resourceQuota',
    'the ResourceQuota plugin',
    `(?:(?<usage>exceeded)|failed) quota: ${OBJECT}(?:, requested: (?!count/(?!pods)|services|secrets|configmaps|persistentvolumeclaims|requests\\.storage)|: must specify)|insufficient quota to match these scopes`,
  ],
  ['autopilot/', 'GKE Autopilot', '\\[denied by (?:autogke-)(?<constraint>[a-z-]{1,60})\\]'],
];

export const BUILTIN_PATTERNS = READERS.map(([, , pattern]) => tightPattern(pattern, 'g'));

export function parseBuiltinRefusals(pasted: string): BuiltinRefusal[] {
  const whole = Passage.of(pasted);
  const common = commonNamespace(whole);
  const refusals = BUILTIN_PATTERNS.flatMap((pattern, position) => {
    const [rule = '', source = ''] = READERS[position] ?? [];
    let end = 0;
    return [...whole.tight.matchAll(pattern)].flatMap(({ 0: text, index, groups = {} }): BuiltinRefusal[] => {
      const lead = whole.slice(end, index);
      // The server lists a pod's further causes after the first.
      const isFurther = end > 0 && !groups.constraint && lead.tight.endsWith(',');
      end = index + text.length;
      if (isFurther) return [];
      const body = whole.slice(index, index + MAX_WORDS);
      const { owner, pod, namespace } = subjectOf(lead, body, false);
      // The words go on to the end of the line in which the match ends.
      const [line = ''] = whole.slice(end - 1, index + MAX_WORDS).text.split('\n');
      return [
        {
          rule: rule + (groups.constraint ?? ''),
          source,
          said: shortened((whole.slice(index, end - 1).text.replace(/\s+/g, ' ') + line).trim(), MAX_WORDS),
          name: groups.name,
          isUsage: groups.usage !== undefined,
          owner,
          pod: groups.pod ?? pod,
          namespace: groups.namespace ?? namespace ?? common,
        },
      ];
    });
  });
  // A controller retries under new pod names.
  return uniqueBy(refusals, ({ rule, name, pod, owner, namespace }) =>
    JSON.stringify([rule, name, namespace, pod?.replace(/-(?:[b-df-hj-np-tv-xz24-9]{5}|\d{1,4})?$/, '') ?? owner]),
  );
}
