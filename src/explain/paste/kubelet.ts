// Reads the messages with which the kubelet refuses to start a container under runAsNonRoot.

import { uniqueBy } from '../../base/collections.ts';
import type { NamedWorkload } from './message.ts';
import { commonNamespace } from './subject.ts';
import { NAME, Passage, tightPattern } from './text.ts';

export interface StartFailure extends NamedWorkload {
  /** The image's user, empty for root. Absent where the pod itself asks for user 0. */
  user?: string;
  container?: string;
}

const LABEL = '[a-z0-9][a-z0-9-]{0,62}';
const REACH = 600;

export const KUBELET_PATTERNS = {
  failure: tightPattern(
    'has runAsNonRoot and image (?:(?<root>will run as root)|has non-numeric user \\((?<name>[^()]{1,100})\\)|has an invalid user id \\((?<id>-?\\d{1,19})\\))|runAsUser breaks non-root policy',
    'g',
  ),
  subject: tightPattern(
    `\\(pod: ["']{0,2}(?<pod>${NAME})(?:_(?<namespace>${LABEL}))?(?:\\([\\w-]{0,40}\\))?["']{0,2}, container: (?<container>${LABEL})\\)`,
  ),
  /** Older messages name nothing, and only the event's own line does. */
  event: new RegExp(`\\bpod/(${NAME})`, 'g'),
};

export function parseStartFailures(pasted: string): StartFailure[] {
  const whole = Passage.of(pasted);
  const matches = [...whole.tight.matchAll(KUBELET_PATTERNS.failure)];
  const common = matches.length > 0 ? commonNamespace(whole) : undefined;
  const failures = matches.map(({ index, groups: { root, name, id } = {} }, position): StartFailure => {
    const rest = whole.tight.slice(index, Math.min(index + REACH, matches[position + 1]?.index ?? Infinity));
    const { pod, namespace = common, container } = KUBELET_PATTERNS.subject.exec(rest)?.groups ?? {};
    const line =
      whole
        .slice(index - REACH, index)
        .text.split('\n')
        .at(-1) ?? '';
    return {
      user: root ? '' : (name ?? id),
      pod: pod ?? [...line.matchAll(KUBELET_PATTERNS.event)].at(-1)?.[1],
      namespace,
      container,
    };
  });
  // Each replica reports the same.
  return uniqueBy(failures, ({ pod, ...rest }) => JSON.stringify([pod?.replace(/-(?:\w{5}|\d{1,4})$/, ''), rest]));
}
