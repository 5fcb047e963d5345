// Decides which kinds of object the verdicts of some units may rest on. The plugins and pod sources say which.

import { serviceAccountPlugin } from '../../admission/builtin/service-account.ts';
import { possiblePlugins } from '../../admission/engines.ts';
import type { AdmissionPlugin } from '../../admission/plugin.ts';
import { lazy, unique } from '../../base/collections.ts';
import { NAMESPACE_KINDS } from '../../cluster/definitions.ts';
import type { Target } from '../../config/targets.ts';
import { makesPods, type RegisteredKind } from '../../kube/kinds.ts';
import { isSearched } from '../../sources/helm/unit.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { peekText } from '../../tree/tree.ts';
import type { Workload } from '../../workloads/pod-source.ts';
import { isBuiltInWorkload } from '../../workloads/templates.ts';
import { parameterKinds } from '../admit/own-policies.ts';
import type { Discovery } from '../discover.ts';
import type { ScanInput } from '../settings/settings.ts';

export function objectsOf(units: readonly RenderedUnit[]): Workload[] {
  return units.flatMap((unit) =>
    unit.output.objects.map((manifest) => ({ manifest, namespace: manifest.namespace ?? unit.namespace, unit })),
  );
}

export function hasSwitchesSearched({ definition }: RenderedUnit, { settings }: ScanInput): boolean {
  return isSearched(definition, settings.features);
}

/** A marker is often a name or an image, which unrendered text cannot rule out. */
function withoutMarker({ containing: _, ...kind }: RegisteredKind): RegisteredKind {
  return kind;
}

/** Every word in the units' files, on either side. */
function wordsIn(units: readonly RenderedUnit[], { head, base }: ScanInput): string[] {
  const files = unique(units.flatMap(({ output }) => [...output.inputs]));
  const texts = [head, base].flatMap((side) => (side ? files.map((file) => peekText(side.tree, file)) : []));
  return unique(texts.flatMap((text) => text.match(/[a-z][\w./-]*/gi) ?? []));
}

export function contextKinds(
  judged: readonly RenderedUnit[],
  all: readonly RenderedUnit[],
  { target, discovery, input }: { target: Target; discovery: Discovery; input: ScanInput },
): RegisteredKind[] {
  const workloads = objectsOf(judged).filter(({ manifest }) =>
    makesPods(discovery.kinds.roleOf(manifest) ?? 'workload'),
  );
  const searched = judged.filter((unit) => hasSwitchesSearched(unit, input));
  const isOfOperator = workloads.some(({ manifest }) => !isBuiltInWorkload(manifest));
  const { state, clusters = [] } = input.head.config.settings;
  const hasSnapshot = Boolean(state?.length) || clusters.some((one) => one.state?.length);
  const rendered = objectsOf(all);
  const switchable = lazy(() => wordsIn(searched, input));
  const kindsOf = (plugin: AdmissionPlugin): readonly RegisteredKind[] => {
    const narrowed = plugin.kindsFor?.(workloads, rendered) ?? plugin.kinds;
    // What an operator or a switch makes of a pod is not known yet, so no plugin can narrow its kinds by the pod.
    // But only a snapshot could refuse such a pod for its account, and nearly every chart holds one.
    if ((!isOfOperator && searched.length === 0) || (plugin === serviceAccountPlugin && !hasSnapshot)) return narrowed;
    const mayBeAsked = switchable().some((word) => plugin.decisiveKeys?.test(word));
    return [...narrowed, ...(mayBeAsked ? plugin.kinds.map(withoutMarker) : plugin.kinds)];
  };
  return [
    ...NAMESPACE_KINDS,
    ...parameterKinds(rendered),
    ...possiblePlugins(target.platform, target.settings.engines).flatMap(kindsOf),
    ...discovery.kinds.all.filter(({ role }) => isOfOperator && role === 'setting').map(withoutMarker),
  ];
}
