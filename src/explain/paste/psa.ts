// Reads the message of a PSA refusal or warning.

import { PSA_CHECKS, type Standard } from '../../admission/psa/evaluate.ts';
import { uniqueBy } from '../../base/collections.ts';
import type { RuleId } from '../../base/rule-id.ts';
import { policyMinor } from '../../cluster/levels.ts';
import { type Complaint, complaint } from './message.ts';
import { tightPattern } from './text.ts';

const LIST = '(?:"[^"]{0,300}",?){1,60}';
const WHO = `(?:containers? (?<containers>${LIST}))?`;
const VALUES = `(?<quoted>${LIST})`;
const SET = `${WHO} must set securityContext\\.`;
const UNSET = `${WHO} must not set securityContext\\.`;

type Detail = [pattern: string, says: string];

/** Each check: the reason that the server gives, and the details that may follow it in brackets. */
const CHECKS: Record<string, [reason: string, ...details: Detail[]]> = {
  appArmorProfile: [
    'forbidden AppArmor profiles?',
    [`${WHO}(?:and annotations?)? must not set AppArmor profile type`, 'a forbidden AppArmor profile is set'],
    [
      'apparmor\\.security\\.beta\\.kubernetes\\.io/(?<containers>[a-z0-9-]{1,63})="',
      'a forbidden AppArmor profile is set',
    ],
  ],
  capabilities_baseline: [
    'non-default capabilities',
    [`${WHO} must not include ${VALUES} in sec`, 'adds capability %'],
  ],
  hostNamespaces: ['host namespaces', ['namespaces \\((?<bare>(?:host(?:Network|PID|IPC)=true,?){1,3})', 'sets %']],
  hostPathVolumes: ['hostPath volumes', [`hostPath volumes \\(volumes? ${VALUES}`, 'has hostPath volume %']],
  hostPorts: ['hostPort', [`${WHO} uses? hostPorts? (?<bare>\\d{1,5}(?:,\\d{1,5}){0,200})`, 'uses host port %']],
  hostProbesAndHostLifecycle: [
    'probe or lifecycle host',
    [`${WHO} uses? probe or lifecycle hosts? ${VALUES}`, 'a probe or hook names host %'],
  ],
  privileged: ['privileged', [`${UNSET}privileged`, 'is privileged']],
  procMount: ['procMount', [`${UNSET}procMount to ${VALUES}`, 'sets procMount to %']],
  seLinuxOptions: [
    'seLinuxOptions',
    [`${WHO} set forbidden securityContext\\.seLinuxOptions`, 'sets forbidden SELinux options'],
  ],
  seccompProfile_baseline: [
    'seccompProfile',
    [`${UNSET}seccompProfile\\.type to ${VALUES}`, 'has seccomp profile %'],
    ['seccompProfile \\(forbidden annotation', 'has a forbidden seccomp annotation'],
  ],
  sysctls: ['forbidden sysctls', ['forbidden sysctls \\((?<bare>[\\w.,/-]{1,2000})\\)', 'sets sysctl %']],
  windowsHostProcess: ['hostProcess', [`${UNSET}windowsOptions\\.hostProcess`, 'runs as a host process']],
  allowPrivilegeEscalation: [
    'allowPrivilegeEscalation != false',
    [`${SET}allowPrivilegeEscalation`, 'allowPrivilegeEscalation is not false'],
  ],
  capabilities_restricted: [
    'unrestricted capabilities',
    [`${SET}capabilities\\.drop`, 'does not drop ALL capabilities'],
  ],
  restrictedVolumes: [
    'restricted volume types',
    [`uses? restricted volume types? ${VALUES}`, 'has a volume of type %'],
  ],
  runAsNonRoot: [
    'runAsNonRoot != true',
    [`${SET}runAsNonRoot`, 'runAsNonRoot is not set'],
    [`${UNSET}runAsNonRoot`, 'sets runAsNonRoot to false'],
  ],
  runAsUser: ['runAsUser=0', [`${WHO} must not set runAsUser`, 'runs as user 0']],
  seccompProfile_restricted: ['seccompProfile', [`${SET}seccompProfile\\.type`, 'has no seccomp profile']],
};

export const PSA_SIGNS = Object.entries(CHECKS).map(([name, [reason, ...details]]) => ({
  rule: `psa/${name}` as const,
  words: reason.replace('?', ''),
  // What follows tells a reason from the same word in a pasted manifest.
  opening: tightPattern(
    `(?:^|[:,])${reason}(?:\\((?:(?:pod(?:or|and))?containers?(?<containers>${LIST}))?|$|…|\\.\\.\\.)`,
  ),
  listed: tightPattern(`(?:^|[:,])${reason}`),
  details: details.map(([pattern, says]) => ({ pattern: tightPattern(pattern, 'g'), says })),
}));

const items = (list = ''): string[] => list.replaceAll('"', '').split(',').filter(Boolean);
const checkOf = (rule: string): (typeof PSA_CHECKS)[number] | undefined => PSA_CHECKS.find(({ id }) => id === rule);

/** A baseline check and the restricted one that replaces it are about the same fields. */
export function baselineRule(rule: RuleId): RuleId {
  return checkOf(rule)?.replaces?.id ?? rule;
}

/** The two word some details alike, and a 1.23 server gives both. */
function ruleUnder(rule: RuleId, { level, version }: Standard): RuleId {
  const stricter = PSA_CHECKS.find(({ replaces }) => replaces?.id === rule);
  // `latest` does not say which server spoke; these checks are as old as PSA.
  const policy = version === 'latest' ? 23 : policyMinor(version, Infinity);
  return stricter && level === 'restricted' && stricter.since <= policy ? stricter.id : rule;
}

function detailsOf(tight: string): Complaint[] {
  return PSA_SIGNS.flatMap(({ rule, details }) =>
    details.flatMap(({ pattern, says }) =>
      [...tight.matchAll(pattern)].map(({ groups = {} }) =>
        complaint(rule, says, { containers: items(groups.containers), values: items(groups.quoted ?? groups.bare) }),
      ),
    ),
  );
}

/** The least level that raises what the text holds. Undefined if it holds nothing of PSA's. */
export function leastStandard(tight: string): Standard | undefined {
  const rules = detailsOf(tight).map(({ rule }) => rule);
  if (rules.length === 0) return undefined;
  const isRestricted =
    rules.some((rule) => checkOf(rule)?.level === 'restricted') || tight.includes('unrestrictedcapabilities');
  return { level: isRestricted ? 'restricted' : 'baseline', version: 'latest' };
}

/** @param isBare the reasons come with no details, as in the warnings about running pods. */
export function psaComplaints(tight: string, standard: Standard, isBare = false): Complaint[] {
  const detailed = isBare ? [] : detailsOf(tight);
  const covered = new Set(detailed.map(({ rule }) => baselineRule(rule)));
  const vague = PSA_SIGNS.flatMap(({ rule, words, opening, listed }) => {
    const found = (isBare ? listed : opening).exec(tight);
    if (!found || covered.has(baselineRule(rule)) || rule === 'psa/seccompProfile_restricted') return [];
    return complaint(rule, words, { containers: items(found.groups?.containers) });
  });
  const all = [...detailed, ...uniqueBy(vague.toReversed(), ({ rule }) => baselineRule(rule))];
  const placeOf = ({ rule }: Complaint): number => PSA_CHECKS.findIndex(({ id }) => id === rule);
  const hasVolumeTypes = all.some(({ rule }) => rule === 'psa/restrictedVolumes');
  return all
    .filter(({ rule }) => !(hasVolumeTypes && rule === 'psa/hostPathVolumes'))
    .map((one) => ({ ...one, rule: ruleUnder(one.rule, standard) }))
    .sort((a, b) => placeOf(a) - placeOf(b));
}
