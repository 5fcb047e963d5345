// Finds the API server's refusals of a field's type or value in pasted text.

import { uniqueBy } from '../../base/collections.ts';
import type { NamedWorkload } from './message.ts';
import { commonNamespace } from './subject.ts';
import { NAME, Passage, tightPattern } from './text.ts';

export interface InvalidField extends NamedWorkload {
  /** As the message writes it. */
  field: string;
}

const FIELD = '[\\w.\\[\\]="-]{1,300}?';

/** As the server's decoder, server-side apply, kubectl's own validation and API validation word it. */
const WORDINGS = [
  `cannot unmarshal .{1,60}? into Go struct field \\w{0,60}\\.(?<field>${FIELD}) of type`,
  `(?<field>\\.spec\\.${FIELD}): expected (?:numeric|string|boolean|list|map)`,
  `ValidationError\\(\\w{1,60}\\.(?<field>${FIELD})\\): invalid type`,
  `(?<field>spec\\.${FIELD}): (?:Invalid value|Unsupported value|Required value|Duplicate value|Forbidden)`,
].map((source) => tightPattern(source, 'g'));

const SECURITY_FIELD = /securityContext|host(?:Network|PID|IPC|Users|Port|Path)|containerPort|\.volumes/;
const OWNER = tightPattern(
  `(?<kind>Pod|Deployment|ReplicaSet|StatefulSet|DaemonSet|CronJob|Job)(?:\\.[a-z]{1,10})? "(?<name>${NAME})" is invalid`,
  'g',
);

export function parseInvalidFields(pasted: string): InvalidField[] {
  const whole = Passage.of(pasted);
  const { tight } = whole;
  const owners = [...tight.matchAll(OWNER)];
  const found = WORDINGS.flatMap((pattern) => [...tight.matchAll(pattern)]).flatMap(
    ({ groups: { field = '' } = {}, index }): InvalidField[] => {
      const { kind, name } = owners.findLast((one) => one.index < index)?.groups ?? {};
      const owner = kind && name ? { kind: kind.toLowerCase(), name } : undefined;
      const pod = kind === 'Pod' ? name : undefined;
      return SECURITY_FIELD.test(field) ? [{ field, owner, pod, namespace: commonNamespace(whole) }] : [];
    },
  );
  return uniqueBy(found, (one) => JSON.stringify(one));
}
