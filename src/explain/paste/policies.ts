// Reads the message of a PSP or SCC refusal.

import { unique } from '../../base/collections.ts';
import { counted, listed } from '../../base/words.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import { byPolicy, POD_POSITION, type PolicyError } from './by-policy.ts';
import { type Complaint, complaint, type Message } from './message.ts';
import { POLICY_SIGNS, type Sign } from './policy-signs.ts';
import { NAME, type Passage, staysOpen, tightPattern } from './text.ts';

const REACH = 400;

export const POLICY_PATTERNS = {
  error: tightPattern(
    ':(?:[Ii]nvalid value|Required value|Forbidden)(?::?(?<value>"[^"]{0,300}"|\'[^\']{0,300}\'|\\[\\]int64\\{[\\d,]{0,300}\\}|\\[[\\d,]{0,300}\\]|-?\\d{1,19}|true|false|null))?:?',
    'g',
  ),
  unusable: tightPattern(`provider "(${NAME})": Forbidden: not usable`, 'g'),
  provider: tightPattern(`provider (${NAME}):[\\w.[\\]]{1,200}$`),
  // An SCC reports each host port under every container, and names the port's own last.
  index: tightPattern('((?:initC|ephemeralC|c)ontainers\\[\\d{1,4}\\])[A-Za-z.]{0,80}$'),
  underContainer: tightPattern(
    '(?:spec|:)\\.(initC|ephemeralC|c)ontainers\\[(\\d{1,4})\\](?!\\.volumeMounts)[\\w.[\\]]{0,120}$',
  ),
  onPod: tightPattern(
    '(?:spec\\.(?:securityContext\\.)?|^:?\\[)(?:fsGroup|supplementalGroups|host[A-Za-z]{3,7}|seLinuxOptions\\.\\w{1,5}|volumes\\[\\d{1,4}\\])$',
  ),
  annotated: tightPattern('container\\.(?:seccomp|apparmor)[a-z.]{1,40}/([a-z0-9-]{1,63})\\]?$'),
  onlyScc: tightPattern(
    'provider "?[a-z0-9.-]{1,80}"?:|not usable by user|not an allowed group|ranges: \\[\\d|Host ports are|Host Users|must be: \\d',
  ),
  onlyPsp: tightPattern('ranges: \\[\\{|Allowed ports|pathPrefix|AppArmor|ProcMountType|Inline CSI|PodSecurityPolicy'),
  oldScc: tightPattern(
    'provider restricted:|provider "nonroot"|annotations\\.|ontainers\\[\\d{1,4}\\]\\.securityContext|\\[fsGroup',
  ),
};

/** Which engine wrote errors that have lost their heading, if the wording tells. */
export function engineOf(tight: string): PolicyEngine | undefined {
  return POLICY_PATTERNS.onlyScc.test(tight) ? 'scc' : POLICY_PATTERNS.onlyPsp.test(tight) ? 'psp' : undefined;
}

/** The oldest wording is judged on 4.10, the last release with the SCCs of OpenShift 3 and early 4. */
export function openShiftOf(tight: string): string {
  if (/restricted-v3|nested-container|HostUsers/.test(tight)) return 'openshift@4.20';
  const isOld = !/-v2|annotations\[/.test(tight) && POLICY_PATTERNS.oldScc.test(tight);
  return isOld ? 'openshift@4.10' : 'openshift@4.19';
}

function complaintOf(engine: PolicyEngine, sign: Sign, path: string, value: string, rest: Passage): Complaint {
  const found = sign.text.exec(rest.tight);
  const range = found?.indices?.groups?.allowed;
  const container =
    found?.groups?.container ?? (POLICY_PATTERNS.annotated.exec(path) ?? POLICY_PATTERNS.index.exec(path))?.[1];
  const written = found?.groups?.value ?? value.replace(/^\[\]int64|^\[|[{}"']|\]$/g, '');
  return complaint(`${engine}/${sign.names[engine]}`, sign.says, {
    values: written.split(',').filter(Boolean),
    // An SCC repeats the pod's host namespaces under every container.
    containers: container && !/host(?:Network|PID|IPC)$/.test(path) ? [container] : [],
    allowed: range
      ? [
          rest
            .slice(...range)
            .text.replace(/\s+/g, ' ')
            .trim(),
        ]
      : [],
    policies: POLICY_PATTERNS.provider.exec(path)?.slice(1) ?? [],
    field: sign.field,
  });
}

function positionOf(path: string): number | undefined {
  const [, list, index] = POLICY_PATTERNS.underContainer.exec(path) ?? [];
  if (list) return ['initC', 'c', 'ephemeralC'].indexOf(list) * 10_000 + Number(index);
  return POLICY_PATTERNS.onPod.test(path) ? POD_POSITION : undefined;
}

const isDistinctive = ({ text }: Sign): boolean => !text.source.startsWith('^');

/** @param isCertain a heading says that these are a policy's errors, so a path alone will do where the text is cut. */
function errorsOf(body: Passage, engine: PolicyEngine, isCertain: boolean): PolicyError[] {
  const signs = POLICY_SIGNS.filter(({ names }) => names[engine]);
  const marks = [...body.tight.matchAll(POLICY_PATTERNS.error)];
  const errors: PolicyError[] = [];
  const known = new Set<string>();
  for (const [position, { 0: mark, index, groups }] of marks.entries()) {
    const path = body.tight.slice(Math.max(marks[position - 1]?.index ?? 0, index - REACH), index);
    const start = index + mark.length;
    const rest = body.slice(start, Math.min(start + REACH, marks[position + 1]?.index ?? Infinity));
    const fits = (sign: Sign): boolean => sign.path.test(path);
    const byText = signs.filter(({ text }) => text.test(rest.tight));
    const sure = byText.find(fits) ?? byText.find(isDistinctive);
    const sign = sure ?? (isCertain ? signs.find(fits) : undefined);
    // With no colon after it, the value may have been cut short.
    const found = sign && complaintOf(engine, sign, path, /[:"]$/.test(mark) ? (groups?.value ?? '') : '', rest);
    if (!found || (!sure && known.has(found.rule))) continue;
    errors.push({ complaint: found, position: positionOf(path) });
    known.add(found.rule);
  }
  if (errors.length > 0) return errors;
  // People also quote the last words alone.
  const quoted = signs.filter(isDistinctive).find(({ text }) => text.test(body.tight));
  return quoted ? [{ complaint: complaintOf(engine, quoted, '', '', body), position: undefined }] : [];
}

/** Everyone may use restricted-v3, and it refuses every pod outside a user namespace. */
function withoutLastResorts(errors: PolicyError[]): { kept: PolicyError[]; dropped: string[] } {
  const demanding = new Set(
    errors.flatMap(({ complaint: one }) => (one.rule === 'scc/userNamespaceLevel' ? one.policies : [])),
  );
  const kept = errors.filter(({ complaint: { policies } }) => !policies.some((name) => demanding.has(name)));
  return kept.length > 0 ? { kept, dropped: [...demanding] } : { kept: errors, dropped: [] };
}

/** Reads the list of errors that follows a PSP or SCC refusal. */
export function readErrors(
  body: Passage,
  engine: PolicyEngine,
  isCertain: boolean,
): Pick<Message, 'complaints' | 'others' | 'isCut' | 'notes'> {
  const list = body.tight.replace(/^s?:/, '');
  const unusable = unique([...list.matchAll(POLICY_PATTERNS.unusable)].map(([, name]) => name ?? ''));
  const { kept, dropped } = withoutLastResorts(errorsOf(body, engine, isCertain));
  const isCut = isCertain && (staysOpen(list) || (kept.length + unusable.length === 0 && !list.startsWith('[]')));
  const isUnauthorized = isCertain && !isCut && kept.length === 0;
  const says = unusable.length > 0 ? 'may not use SCC %' : `may use no ${engine.toUpperCase()}`;
  const notes = [
    !isUnauthorized &&
      unusable.length > 0 &&
      `Left out: ${counted(unusable.length, 'SCC')} that the service account may not use. That is normal, and not the cause.`,
    dropped.length > 0 && `Left out: the errors of ${listed(dropped)}, which is only for pods with hostUsers: false.`,
    list.includes('seccompmaynotbeset') &&
      list.includes('-v2') &&
      'The seccomp error comes from an older SCC that the pod may use, such as anyuid; those allow no profile at all. Remove the profile, or grant a -v2 SCC such as nonroot-v2.',
    list.includes('noaccesstoscc/restricted') &&
      'The pod would pass the older SCC "restricted", which is no longer granted to everyone from OpenShift 4.11.',
  ];
  const { closest, others } = byPolicy(kept, engine, isCut);
  return {
    others,
    complaints: isUnauthorized ? [complaint(`${engine}/unauthorized`, says, { values: unusable })] : closest,
    isCut,
    notes: notes.filter((note) => note !== false),
  };
}
