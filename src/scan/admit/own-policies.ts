// Decides which of a repository's own policies are deployed, finds their parameters, and names those that are not evaluated.

import { INJECTORS } from '../../admission/injectors/injectors.ts';
import { mayMatch, rulesOf } from '../../admission/kyverno/rules.ts';
import {
  GATEKEEPER_GROUP,
  isAmong,
  isOfPolicyEngine,
  KYVERNO_POLICY_KINDS,
  kindsNamedIn,
  NAMING_WORDS,
  VAP_KIND,
  WEBHOOK_KINDS,
} from '../../admission/policy-engines/kinds.ts';
import { PODS, ruleMatches } from '../../admission/vap/match.ts';
import { parameterKindOf } from '../../admission/vap/parameters.ts';
import { remember, sortedUnique, uniqueBy } from '../../base/collections.ts';
import { at, listAt, stringsAt } from '../../base/json.ts';
import { counted, escapeRegExp, listed } from '../../base/words.ts';
import type { Cluster } from '../../cluster/cluster.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { isTrialPath } from '../../cluster/trial-folders.ts';
import { kindsOf, type RegisteredKind } from '../../kube/kinds.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import { KUSTOMIZATION_NAMES } from '../../sources/kustomize/fields.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { ancestorsOf, folderOf, isDataFile, joinPath, nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import { BUILT_IN_WORKLOADS } from '../../workloads/templates.ts';

/** Artifact Hub's description of a policy that is published for others. */
const PACKAGE_FILES = ['artifacthub-pkg.yml', 'artifacthub-pkg.yaml'];

const REPOSITORY_FILE = 'artifacthub-repo.yml';

/** Such a file decides whether the policies near it count. */
export function marksLibrary(file: string): boolean {
  return [...PACKAGE_FILES, REPOSITORY_FILE].includes(nameOf(file));
}

/** Whether the kustomization beside it has its entry as a comment. */
function isCommentedOut(tree: Tree, file: string): boolean {
  const entry = new RegExp(`^\\s*#[\\s#]*-\\s*["']?(?:\\./)?${escapeRegExp(nameOf(file))}["']?(?:\\s|$)`, 'm');
  return KUSTOMIZATION_NAMES.some((name) => entry.test(peekText(tree, joinPath(folderOf(file), name))));
}

const publishes = new WeakMap<Tree, boolean>();

/** A repository of Helm charts has Artifact Hub's file for a repository too, but none for a package. */
function isInLibrary(tree: Tree, file: string): boolean {
  if (PACKAGE_FILES.some((name) => tree.entry(joinPath(folderOf(file), name)))) return true;
  return (
    ['.', ...ancestorsOf(file)].some((folder) => tree.entry(joinPath(folder, REPOSITORY_FILE))) &&
    remember(publishes, tree, () => tree.files().some((one) => PACKAGE_FILES.includes(nameOf(one))))
  );
}

/** Whether the unit's policies reach a cluster. What a release deploys counts wherever it lies. */
export function deploysPolicies({ top, parent, unlistedBy }: RenderedUnit, tree?: Tree): boolean {
  const { file } = top.place();
  const isPublished = !parent && top.type !== 'chart' && tree !== undefined && isInLibrary(tree, file);
  const isSwitchedOff = !parent && top.type === 'manifest' && tree !== undefined && isCommentedOut(tree, file);
  return !unlistedBy && !isSwitchedOff && !isPublished && !isTrialPath(folderOf(file));
}

/** Those that no plugin declares. Any kind can be a parameter or a constraint, so it matters only where it is named. */
export function kindsNamedByPolicies(tree: Tree): RegisteredKind[] {
  const texts = tree.files().flatMap((file) => (isDataFile(file) ? peekText(tree, file) : []));
  const named = texts.filter((text) => NAMING_WORDS.some((word) => text.includes(word))).flatMap(kindsNamedIn);
  return uniqueBy([...WEBHOOK_KINDS, ...named], typeOf);
}

export function parameterKinds(objects: readonly { manifest: Manifest }[]): RegisteredKind[] {
  return objects.flatMap(({ manifest }) => {
    const type = isAmong([VAP_KIND], manifest) && parameterKindOf(manifest.value);
    return type ? kindsOf('policy', type.group, type.kind) : [];
  });
}

const WORKLOAD_TYPES = BUILT_IN_WORKLOADS.map(({ group, kind }) => ({
  apiVersion: group ? `${group}/v1` : 'v1',
  kind,
}));

/** The names of the deployed Kyverno policies that may concern a workload. */
export function kyvernoPolicies(definitions: readonly Definition[]): string[] {
  const policies = definitions.filter(
    (one) =>
      isAmong(KYVERNO_POLICY_KINDS, one.manifest) &&
      !one.owner?.variant &&
      rulesOf(one).some((rule) => WORKLOAD_TYPES.some((type) => mayMatch(rule, type))),
  );
  return uniqueBy(policies, ({ key }) => key)
    .map(({ manifest }) => manifest.name)
    .sort();
}

/** Those that only the missing CLI keeps from being evaluated. */
export function unevaluatedPolicies(cluster: Cluster, definitions: readonly Definition[]): string[] {
  return cluster.engines.includes('kyverno') && !cluster.kyverno ? kyvernoPolicies(definitions) : [];
}

/** Whether it is a webhook or a constraint that may refuse or change pods, and that podgate does not predict. */
export function matchesPods(manifest: Manifest): boolean {
  const { value, group, name } = manifest;
  if (group === GATEKEEPER_GROUP) {
    const kinds = listAt(value, 'spec', 'match', 'kinds').flatMap((one) => stringsAt(one, 'kinds'));
    return (
      kinds.length === 0 || kinds.some((kind) => kind === '*' || BUILT_IN_WORKLOADS.some((one) => one.kind === kind))
    );
  }
  if (!isAmong(WEBHOOK_KINDS, manifest) || name.includes('kyverno')) return false;
  // What a known injector's webhook does is predicted.
  if (manifest.kind.startsWith('Mutating') && INJECTORS.some(({ addon }) => name.includes(addon.name))) return false;
  const rules = [
    ...listAt(value, 'webhooks').flatMap((webhook) => listAt(webhook, 'rules')),
    ...listAt(at(value, 'spec', 'matchConstraints'), 'resourceRules'),
  ];
  return rules.some((rule) => ruleMatches(rule, PODS));
}

/** What else may refuse a pod, and the policies that were passed over. */
export function policyNotes(
  units: readonly RenderedUnit[],
  tree: Tree,
  cluster: Cluster,
  definitions: readonly Definition[],
): string[] {
  const unevaluated = unevaluatedPolicies(cluster, definitions);
  const namesWhere = (
    isDeployed: boolean,
    test: (manifest: Manifest) => boolean,
    nameOf: (one: Manifest) => string,
  ): string[] =>
    sortedUnique(
      units.flatMap((unit) => {
        const found = unit.variant ? [] : unit.output.objects.filter(test);
        return found.length > 0 && deploysPolicies(unit, tree) === isDeployed ? found.map(nameOf) : [];
      }),
    );
  const others = namesWhere(true, matchesPods, ({ kind, name }) => `${kind} ${name}`);
  const isPolicy = (one: Manifest): boolean => isOfPolicyEngine(one) && one.kind.endsWith('Policy');
  const deployed = definitions.flatMap(({ manifest }) => (isPolicy(manifest) ? manifest.name : []));
  const samples = namesWhere(false, isPolicy, ({ name }) => name).filter((name) => !deployed.includes(name));
  return [
    unevaluated.length > 0 &&
      `Kyverno's CLI is not on PATH, so ${counted(unevaluated.length, 'policy was', 'policies were')} not evaluated: ${listed(unevaluated, 5)}.`,
    others.length > 0 &&
      `Not evaluated, though they may refuse or change pods: ${listed(others, 5)}. --server asks the cluster.`,
    samples.length > 0 && `Policies that are samples, tests or not deployed judge nothing: ${listed(samples)}.`,
  ].filter((text) => typeof text === 'string');
}
