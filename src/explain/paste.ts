// Explains a pasted message by the repository's own lines.

import { canRun, defaultEngines, ENGINES } from '../admission/engines.ts';
import { listed, plural } from '../base/words.ts';
import { NAMESPACE_NAME } from '../config/flags.ts';
import type { ScanOptions } from '../config/options.ts';
import { targetsOf } from '../config/targets.ts';
import { ruleOf } from '../findings/rules.ts';
import type { CauseLine, MessageAccount, PasteAccount } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { lineReader } from '../scan/redact/quote.ts';
import { redact } from '../scan/redact/redact.ts';
import { admitRevisions } from '../scan/scan.ts';
import { openScan, type ScanInput } from '../scan/settings/settings.ts';
import { explainBuiltinRefusal } from './builtin.ts';
import { explainInvalidField } from './invalid.ts';
import { type BuiltinRefusal, parseBuiltinRefusals } from './paste/builtin.ts';
import { parseInvalidFields } from './paste/invalid.ts';
import { parseStartFailures } from './paste/kubelet.ts';
import { lookalikesIn } from './paste/lookalikes.ts';
import { type Complaint, describeComplaint, type Message, type MessageKind } from './paste/message.ts';
import { parsePaste } from './paste/parse.ts';
import { explainStartFailure } from './start.ts';
import { whereaboutsOf } from './whereabouts.ts';

const MAX_MESSAGES = 20;
const MAX_POLICIES = 5;
const ENGINE_NAMES = {
  psa: 'Pod Security Admission',
  psp: 'PodSecurityPolicy admission',
  scc: "OpenShift's SCC admission",
};

const MEANINGS: Record<MessageKind, [label: string, meaning: string]> = {
  refused: ['Refused', 'The pod was not created.'],
  warning: [
    'Only a warning',
    'The object was accepted. Its pods are refused only if the namespace also enforces that level.',
  ],
  audit: [
    'Only an audit record',
    'It blocks nothing. Pods are refused only if the namespace also enforces that level.',
  ],
  running: [
    'Only a warning',
    'The pod keeps running. Once the namespace enforces that level, its replacement is refused.',
  ],
  unknown: ['Refusal or warning', 'The start is cut off: "violates" there means a refusal, "would violate" a warning.'],
};

function likelyCluster({ cluster, complaints }: Message): string {
  // Only servers 1.33 and 1.34 keep procMount and then refuse it at baseline.
  return cluster ?? (complaints.some(({ rule }) => rule === 'psa/procMount') ? 'kubernetes@1.34' : 'kubernetes');
}

/** Fills in from the message what neither a flag nor the configuration says. */
function inferredOptions(
  options: ScanOptions,
  { settings: { targets }, policy: { settings } }: ScanInput,
  message: Message,
): ScanOptions {
  const { engine, namespace = '' } = message;
  const isConfigured = settings.cluster !== undefined || settings.clusters !== undefined;
  const able = isConfigured ? targets.filter(({ platform }) => canRun(engine, platform)) : [];
  const clusters = options.clusters ?? (able.length > 0 ? able.map(({ name }) => name) : [likelyCluster(message)]);
  const platforms = targetsOf(settings, { clusters, overrides: { engines: [...ENGINES] } }).map(
    ({ platform }) => platform,
  );
  // The message proves that its engine is on.
  const needsSwitchingOn =
    platforms.every((platform) => canRun(engine, platform)) &&
    platforms.some((platform) => !(settings.engines ?? defaultEngines(platform)).includes(engine));
  return {
    ...options,
    clusters,
    engines: options.engines ?? (needsSwitchingOn ? [engine] : undefined),
    namespace: options.namespace ?? (NAMESPACE_NAME.test(namespace) ? namespace : undefined),
  };
}

/** The message shows the namespace, and perhaps that the cluster is one of Autopilot's. */
function optionsFor(
  { rule, namespace = '' }: BuiltinRefusal,
  options: ScanOptions,
  { policy }: ScanInput,
): ScanOptions {
  const isConfigured = policy.settings.cluster !== undefined || policy.settings.clusters !== undefined;
  return {
    ...options,
    clusters: options.clusters ?? (rule.startsWith('autopilot/') && !isConfigured ? ['gke-autopilot'] : undefined),
    namespace: options.namespace ?? (NAMESPACE_NAME.test(namespace) ? namespace : undefined),
  };
}

function causeLine(complaint: Complaint): CauseLine {
  const { rule, values, containers, allowed, policies } = complaint;
  const names = containers.some((name) => name.includes('[')) ? '' : `${plural(containers.length, 'container')} `;
  const details = [
    containers.length > 0 && names + listed(containers, 6),
    allowed.length > 0 && `allowed: ${listed(allowed)}`,
    policies.length > 0 && `SCC ${listed(policies)}`,
  ].filter(Boolean);
  const text = describeComplaint(complaint) + (details.length > 0 ? ` (${details.join('; ')})` : '');
  return { rule, text, remedy: complaint.remedy ?? ruleOf(rule)?.remedy ?? '', values, containers, allowed, policies };
}

function summaryOf(message: Message): Omit<MessageAccount, 'whereabouts'> {
  const { engine, outcome, standard, pod, owner, namespace, complaints, others = [], isCut, notes } = message;
  const [label, meaning] = MEANINGS[outcome];
  const subject = [
    pod ? `pod "${pod}"` : owner && `${owner.kind} "${owner.name}"`,
    namespace && `namespace "${namespace}"`,
  ];
  const source = ENGINE_NAMES[engine] + (standard ? ` at ${standard.level}:${standard.version}` : '');
  const cut =
    complaints.length > 0
      ? 'The text is cut off, so there may be more causes.'
      : 'The text is cut off before any cause.';
  return {
    engine,
    outcome,
    pod,
    namespace,
    label,
    isRefusal: outcome === 'refused',
    headline: [source, ...subject].filter(Boolean).join(', '),
    meaning,
    causes: complaints.map(causeLine),
    otherPolicies: others.slice(0, MAX_POLICIES).map((list) => list.map(causeLine)),
    notes: [...(isCut ? [cut] : []), ...notes],
  };
}

/** Reads pasted events or log lines, and finds what they are about in the repository. */
export async function explainPaste(text: string, options: ScanOptions = {}): Promise<PasteAccount> {
  const input = await openScan(options);
  const mayBePsp =
    options.engines?.some((list) => list.includes('psp')) ??
    input.settings.targets.every(({ platform }) => canRun('psp', platform));
  const isOfValidation = /\bis\s+invalid:/.test(text) && !/forbidden:|violate|unable\s+to/.test(text);
  const refusals = parseBuiltinRefusals(text);
  const messages = isOfValidation ? [] : parsePaste(text, mayBePsp ? 'psp' : 'scc');
  const known = new Map<string, readonly ClusterScan[]>();
  const accounts: MessageAccount[] = [];
  const scansWith = async (inferred: ScanOptions): Promise<readonly ClusterScan[]> => {
    const key = JSON.stringify(inferred);
    const scans = known.get(key) ?? (await admitRevisions(await openScan(inferred))).head;
    known.set(key, scans);
    return scans;
  };
  for (const message of messages.slice(0, MAX_MESSAGES)) {
    const inferred = inferredOptions(options, input, message);
    const scans = await scansWith(inferred);
    const whereabouts = redact(await whereaboutsOf(message, input, scans), scans);
    const isNew = (name: string): boolean => !input.settings.targets.some((target) => target.name === name);
    const guessed = inferred.clusters?.find((name) => name === message.cluster && isNew(name));
    if (guessed && whereabouts.report)
      whereabouts.notes.push(`Judged on ${guessed}, as the wording suggests; --cluster names the real version.`);
    accounts.push({ ...redact(summaryOf(message), scans), whereabouts });
  }
  const failures = parseStartFailures(text);
  for (const failure of failures.slice(0, MAX_MESSAGES - accounts.length)) {
    const scans = await scansWith(options);
    accounts.push(redact(await explainStartFailure(failure, input, scans), scans));
  }
  for (const refusal of refusals.slice(0, MAX_MESSAGES - accounts.length)) {
    const scans = await scansWith(optionsFor(refusal, options, input));
    accounts.push(redact(await explainBuiltinRefusal(refusal, input, scans), scans));
  }
  // PSP and SCC list their reasons in the words of API validation.
  const invalid = messages.length + refusals.length > 0 ? [] : parseInvalidFields(text);
  for (const one of invalid.slice(0, MAX_MESSAGES - accounts.length)) {
    const scans = await scansWith(options);
    accounts.push(redact(await explainInvalidField(one, input, scans), scans));
  }
  return {
    readLine: lineReader(input.head.tree, [...known.values()].flat()),
    messages: accounts,
    omitted: messages.length + failures.length + refusals.length + invalid.length - accounts.length,
    lookalikes: accounts.length > 0 ? [] : redact(lookalikesIn(text)),
  };
}
