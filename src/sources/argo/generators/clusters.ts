// Decides which clusters the `clusters` generator gives: those that are known, else one that stands in for them.

import { at, type Json, type JsonObject, listAt, objectAt, stringAt, stringsAt } from '../../../base/json.ts';
import { goGlobMatcher } from '../../../tree/globs.ts';
import type { Sourced } from '../../../yaml/source.ts';
import { openMap, UNKNOWN } from '../../gitops/unknown-values.ts';
import {
  EACH_CLUSTER,
  IN_CLUSTER,
  isOwnServer,
  type KnownCluster,
  knownClusters,
  SELECTED_CLUSTER,
} from '../clusters.ts';
import { completed, type Generation, maySelect, type Parameters } from '../parameters.ts';
import { normalized } from '../template.ts';

function keysOf(selector: Json | undefined): string[] {
  const terms = listAt(selector, 'matchExpressions').map((term) => stringAt(term, 'key') ?? '');
  return [...Object.keys(objectAt(selector, 'matchLabels')), ...terms];
}

/** The labels that every cluster which passes the selector has. */
function labelsImpliedBy(selector: Json | undefined): JsonObject {
  const single = listAt(selector, 'matchExpressions').flatMap((term) => {
    const [only, other] = stringsAt(term, 'values');
    return at(term, 'operator') === 'In' && only && !other ? [[stringAt(term, 'key'), only]] : [];
  });
  return { ...objectAt(selector, 'matchLabels'), ...Object.fromEntries(single) };
}

/** In the configuration, a label's key may be a glob, such as `enable_*`. */
function labelsFor({ labels }: KnownCluster, selector: Json | undefined): JsonObject {
  const globs = Object.entries(labels).filter(([key]) => key.includes('*'));
  const matched = globs.flatMap(([glob, value]) =>
    keysOf(selector)
      .filter(goGlobMatcher(glob, { crossing: 'always' }))
      .map((key) => [key, value]),
  );
  return { ...Object.fromEntries(matched), ...labels };
}

function parametersOf({ name, server, project, labels, annotations }: KnownCluster): JsonObject {
  const metadata = Object.entries({ labels, annotations }).filter(([, map]) => Object.keys(map).length > 0);
  return { name, nameNormalized: normalized(name), server, project, metadata: Object.fromEntries(metadata) };
}

export function standInCluster(selector: Json | undefined): Parameters {
  const labels = openMap(labelsImpliedBy(selector));
  return {
    values: parametersOf({ name: UNKNOWN, server: UNKNOWN, project: UNKNOWN, labels, annotations: openMap() }),
    sources: [],
    standsFor: keysOf(selector).length > 0 ? SELECTED_CLUSTER : EACH_CLUSTER,
  };
}

function selected(known: KnownCluster[], selector: Json | undefined): Parameters[] {
  const chosen = known
    .map((cluster) => ({ ...cluster, labels: labelsFor(cluster, selector) }))
    .filter(({ labels }) => maySelect(selector, labels));
  // Argo CD's own cluster has no Secret unless it is given one, and so no label.
  const addsOwn = keysOf(selector).length === 0 && !chosen.some(({ server }) => isOwnServer(server));
  return [...chosen, ...(addsOwn ? [{ ...IN_CLUSTER, project: '', labels: {}, annotations: {} }] : [])].map(
    (cluster) => ({
      values: parametersOf(cluster),
      sources: [],
      standsFor: `${cluster.name} ${cluster.server}`.includes(UNKNOWN)
        ? cluster.name.replace(UNKNOWN, SELECTED_CLUSTER)
        : undefined,
    }),
  );
}

export function fromClusters(generator: Sourced, generation: Generation): Parameters[] {
  const { session, namespace, dialect } = generation;
  const selector = at(generator.value, 'selector');
  const known = knownClusters(session, namespace);
  const chosen = known.length > 0 ? selected(known, selector) : [];
  // A Secret for Argo CD's own cluster only gives that one labels, and says nothing of others.
  const knowsOthers = session.context.config.settings.argoClusters ?? known.some(({ server }) => !isOwnServer(server));
  const standsIn = chosen.length === 0 && !knowsOthers;
  if (standsIn)
    session.assume('Where no cluster of an ApplicationSet is known, one stands in for them; argoClusters names them.');
  const sets = (standsIn ? [standInCluster(selector)] : chosen).map((one) => completed(one, generator, generation));
  if (at(generator.value, 'flatList') !== true) return sets;
  const clusters = standsIn ? UNKNOWN : sets.map(({ values }) => values);
  return [{ values: dialect === 'plain' ? {} : { clusters }, sources: [], standsFor: sets[0]?.standsFor }];
}
