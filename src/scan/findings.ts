import { groupBy, lazy, uniqueBy } from '../base/collections.ts';
import { type Address, approximately, locate, noteAt, type Trace } from '../base/origin.ts';
import { draftsOf } from '../findings/collect.ts';
import { compareDrafts, fixedErrors } from '../findings/compare.ts';
import { type Draft, identityOf, idOf } from '../findings/draft.ts';
import { type Concealment, concealments, loosenedCharts } from '../findings/loosened/charts.ts';
import { loosenedConfig } from '../findings/loosened/config.ts';
import { loosenedState } from '../findings/loosened/state.ts';
import { triggersOf } from '../findings/triggers.ts';
import { Waivers } from '../findings/waivers.ts';
import type { Finding, Related } from '../report/report.ts';
import { sha256 } from '../tree/blob.ts';
import type { Survey } from './assess.ts';
import { changedLines } from './changes.ts';
import type { Invocation } from './invocation.ts';
import { withoutSecrets } from './secrets.ts';

/** A finding with the draft that it came from, which fixes need. */
export interface Located {
  draft: Draft;
  finding: Finding;
}

function looseningDrafts(invocation: Invocation, base: Survey[], head: Survey[], hidden: Concealment[]): Draft[] {
  if (!invocation.base) return [];
  // A policy beyond PATH is not judged, but loosening it still lets pods within PATH in.
  const inState = head.flatMap((survey, index) => (base[index] ? loosenedState(base[index], survey) : []));
  const severity = invocation.policy.settings.loosened ?? 'warning';
  const { config } = invocation.head;
  return [...loosenedConfig(invocation.base.config, config), ...loosenedCharts(config, hidden), ...inState].map(
    ({ what, at, unit = '', cluster = '' }) => ({
      rule: 'policy/loosened',
      severity,
      message: `this change ${what}`,
      value: what,
      related: [],
      at,
      unit,
      cluster,
    }),
  );
}

/** A tracer's fault must not cost the verdict, so the unit's own line stands in. */
function traceOf(address: Address, { judged }: Draft): Trace {
  try {
    return locate(address);
  } catch (error) {
    if (!judged) throw error;
    return approximately(judged.deployed.unit.place());
  }
}

function locateDraft(draft: Draft, status: Finding['status'], occurrences: Map<string, number>): Finding {
  const { rule, severity, unit, cluster, container, judged, at } = draft;
  const { file, line, approximate, missing, secret, related: own } = traceOf(at, draft);
  const causes = draft.related.flatMap(({ address, note }) => {
    const trace = traceOf(address, draft);
    return [noteAt(trace, note), ...trace.related];
  });
  const masked = (text: string): string => (judged ? withoutSecrets(text, judged.deployed) : text);
  const notes = uniqueBy([...causes, ...own], (one) => `${one.file}:${one.note}`);
  const related = notes.map((one) => noteAt(one, masked(one.note)));
  const identity = identityOf(draft);
  const occurrence = occurrences.get(identity) ?? 0;
  occurrences.set(identity, occurrence + 1);
  const workload = judged && {
    kind: judged.workload.manifest.kind,
    namespace: judged.workload.namespace,
    name: judged.workload.manifest.name,
  };
  const field = draft.violation && at.path.map((key) => (typeof key === 'string' ? masked(key) : key));
  const fingerprint = sha256(`${identity}\0${occurrence}`).slice(0, 32);
  return {
    rule,
    severity,
    status,
    workload,
    container: container && masked(container),
    unit,
    cluster,
    message: masked(draft.message),
    file,
    line,
    approximate,
    missing,
    secret,
    field,
    related,
    fixes: [],
    fingerprint,
  };
}

/** Points a new finding at what the change did, when that is not the finding's own line. */
function markChanges(invocation: Invocation, base: Survey[], located: Located[]): void {
  const isChanged = changedLines(invocation);
  const admitted = lazy(() =>
    groupBy(
      base.flatMap(({ judged }) => judged).filter(({ ruling }) => ruling.admitted),
      (one) => `${one.ruling.context.cluster.name}\0${idOf(one.workload)}`,
    ),
  );
  for (const { draft, finding } of located.filter((one) => one.finding.status === 'new')) {
    finding.related = finding.related.map((one): Related => (isChanged(one) ? { ...one, changed: true } : one));
    const twins =
      draft.judged && draft.severity === 'error'
        ? admitted().get(`${draft.cluster}\0${idOf(draft.judged.workload)}`)
        : undefined;
    const before = twins?.find(({ deployed }) => deployed.id === draft.unit) ?? twins?.[0];
    for (const { address, note } of before && draft.judged ? triggersOf(before, draft.judged) : []) {
      const place = locate(address);
      if (!finding.related.some(({ changed, file }) => changed && file === place.file))
        finding.related.push({ ...noteAt(place, note), changed: true });
    }
  }
}

/**
 * The head's findings with their lines and their status, and how many errors of the base are fixed.
 * @param unedited what the head would yield under the base's `charts`.
 */
export function findingsOf(
  invocation: Invocation,
  base: Survey[],
  head: Survey[],
  unedited: Draft[] = [],
): { located: Located[]; fixed: number } {
  const drafts = head.flatMap(draftsOf);
  const comparison = compareDrafts(base.flatMap(draftsOf), drafts);
  const hidden = invocation.base
    ? concealments(invocation.base.config.settings, invocation.head.config.settings, unedited, drafts)
    : [];
  const occurrences = new Map<string, number>();
  const waivers = new Waivers(invocation.policy.settings.waivers ?? [], invocation.options.now ?? new Date());
  const located = [...drafts, ...looseningDrafts(invocation, base, head, hidden)].map((draft): Located => {
    const finding = locateDraft(draft, comparison.existing.has(draft) ? 'existing' : 'new', occurrences);
    const waiver = waivers.covering(draft, finding.file);
    return {
      draft,
      finding: waiver
        ? { ...finding, status: 'waived', waiver: { reason: waiver.reason, expires: waiver.expires } }
        : finding,
    };
  });
  if (invocation.base) markChanges(invocation, base, located);
  const broken = new Set(
    head.flatMap(({ units }) => units.filter(({ output }) => output.problems.length > 0).map(({ id }) => id)),
  );
  const sawEverything =
    invocation.paths.includes('.') &&
    broken.size === 0 &&
    !invocation.options.clusters?.some((name) => invocation.policy.settings.clusters?.some((one) => one.name === name));
  // A waiver that ran out, or lost its use, is not the doing of the change in hand.
  const upkeep = waivers
    .drafts(invocation.head.config, sawEverything)
    .map((draft) => ({ draft, finding: locateDraft(draft, invocation.base ? 'existing' : 'new', occurrences) }));
  // What can no longer be rendered has not been fixed.
  return {
    located: [...located, ...upkeep],
    fixed: fixedErrors(
      comparison,
      drafts,
      hidden.flatMap(({ errors }) => errors),
    ).filter(({ unit }) => !broken.has(unit)).length,
  };
}
