// Decides what a finding tells the report's forms beside its message, so that they merge findings without reading one.

import type { TracedViolation } from '../admission/verdict.ts';
import { at } from '../base/json.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { Finding } from './report.ts';

/** What restricted requires of every container, with the value that its violation has while the field is unset. */
const REQUIRED: Record<string, { unset: string; setting: string }> = {
  'psa/allowPrivilegeEscalation': { unset: '', setting: 'allowPrivilegeEscalation: false' },
  'psa/capabilities_restricted': { unset: 'drop', setting: 'capabilities.drop: [ALL]' },
  'psa/runAsNonRoot': { unset: '', setting: 'runAsNonRoot: true' },
  'psa/seccompProfile_restricted': { unset: '', setting: 'seccompProfile.type: RuntimeDefault' },
};

type MessageParts = Pick<Finding, 'found' | 'allowed' | 'lacks' | 'impliedHostPort' | 'muted' | 'dependsOn'>;

export function messageParts({ violation, review }: PendingFinding): MessageParts | undefined {
  if (!violation || !review) return undefined;
  const { rule, severity, path, value, found, allowed, unknownSettings = [] }: TracedViolation = violation;
  const { psa } = review.verdict.context;
  const required = REQUIRED[rule];
  const isUnset = required?.unset === value && (at(review.request.pod, ...path) ?? undefined) === undefined;
  const isLabelledPrivileged = psa.enforce.setBy === 'label' && psa.enforce.level === 'privileged';
  const isByDefault = rule.startsWith('psa/') && psa[severity === 'notice' ? 'audit' : 'warn'].setBy === 'default';
  return {
    found,
    allowed,
    ...(unknownSettings.length > 0 && { dependsOn: [...unknownSettings] }),
    ...(isUnset && { lacks: required.setting }),
    ...(path.at(-1) === 'containerPort' && allowed !== undefined && { impliedHostPort: value }),
    ...(isLabelledPrivileged && isByDefault && { muted: true }),
  };
}
