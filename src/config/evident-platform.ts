// Decides which platform a repository is plainly written for, when nothing names one.

import { lazy, remember } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import type { Matcher } from '../tree/globs.ts';
import { ancestorsOf, folderOf, isUnder, joinPath, nameOf } from '../tree/paths.ts';
import { peekText, type Tree } from '../tree/tree.ts';

export interface EvidentPlatform {
  /** A profile, without a version. */
  cluster: 'openshift' | 'talos';
  /** Follows "since". */
  why: string;
}

const OPENSHIFT_OBJECT = /^apiVersion: *["']?\S*\.openshift\.io\/|^ +sourceNamespace: *["']?openshift-marketplace\b/m;
const TALOS_FILE = /(?:^|\/)\.?tal(?:os\/.*\.ya?ml(?:\.\w+)?|config\.yaml)$/;
const TALOS_SETTING = /^(?:machine|cluster|talosVersion):/m;
/** A folder or file that offers a choice, or that nobody deploys. */
const OPTIONAL =
  /(?:^|[-_.])(?:openshift\d*|ocp\d*|okd|extras?|optional|contrib|addons?|examples?|samples?|demos?|docs?|tests?|testdata|e2e|hack|ci|vendor|third[-_]party)(?:$|[-_.])/i;
/** A folder whose subfolders are alternatives. */
const ALTERNATIVES =
  /^(?:overlays?|variants?|flavou?rs?|platforms?|providers?|distros?|distributions?|profiles?|clusters?|env(?:ironment)?s?)$/i;
const DEPLOYS = /^kind: *["']?(?:Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod|HelmRelease|Application(?:Set)?)\b/m;

/** Tells whether a file's evidence speaks for the whole repository, and not for an option of it. */
function generality(
  tree: Tree,
  deploying: () => readonly string[],
  evidence: readonly string[],
): (file: string) => boolean {
  const isOption = (path: string): boolean => {
    if (tree.typeOf(joinPath(path, 'Chart.yaml'))) return true;
    if (/^kind: *Component\b/m.test(peekText(tree, joinPath(path, 'kustomization.yaml')))) return true;
    if (OPTIONAL.test(nameOf(path))) return deploying().some((file) => !isUnder(file, path));
    const parent = folderOf(path);
    if (!ALTERNATIVES.test(nameOf(parent)) || tree.typeOf(path) !== 'folder') return false;
    const siblings = tree.list(parent).map((name) => joinPath(parent, name));
    return siblings.some((one) => tree.typeOf(one) === 'folder' && !evidence.some((file) => isUnder(file, one)));
  };
  const known = new Map<string, boolean>();
  return (file) =>
    ![file, ...ancestorsOf(file)].some((path) => remember(known, path, () => tolerant(() => isOption(path)) ?? true));
}

/** These set the cluster itself up, and so speak for every workload on it. */
const CLUSTER_SETTING =
  /^apiVersion: *["']?(?:\S+\.)?(?:config|operator|machine|machineconfiguration)\.openshift\.io\/|^ +sourceNamespace: *["']?openshift-marketplace\b/m;

/** What ties a file to the others that are deployed with it: its folder, its kustomization, its namespaces and its names. */
function tiesOf(tree: Tree, file: string): string[] {
  const text = peekText(tree, file);
  const valuesOf = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, value = '']) => value);
  const namespaces = valuesOf(/(?:^ {2}|^metadata: *\{[^}]*)namespace: *["']?([\w.-]+)/gm);
  const names = namespaces.length > 0 ? [] : valuesOf(/(?:^ {2}|^metadata: *\{ *)name: *["']?([\w.-]+)/gm);
  const built = ancestorsOf(file).find((folder) => tree.entry(joinPath(folder, 'kustomization.yaml')));
  return [
    ...[folderOf(file), built ?? []].flat().map((folder) => `folder ${folder}`),
    ...namespaces.map((namespace) => `namespace ${namespace}`),
    ...names.map((name) => `name ${name}`),
  ];
}

/** An application's OpenShift objects speak for the repository only if they are deployed beside most of its workloads, or beside those of several folders. */
function coversWorkloads(tree: Tree, workloads: readonly string[], evidence: readonly string[]): boolean {
  if (evidence.some((file) => CLUSTER_SETTING.test(peekText(tree, file)))) return true;
  const ties = new Set(evidence.flatMap((file) => tiesOf(tree, file)));
  const beside = workloads.filter((file) => tiesOf(tree, file).some((tie) => ties.has(tie)));
  return (
    workloads.length === 0 ||
    2 * beside.length > workloads.length ||
    new Set(beside.map((file) => folderOf(file))).size > 1
  );
}

export function evidentPlatform(tree: Tree, isExcluded: Matcher): EvidentPlatform | undefined {
  const yaml = tree.files().filter((file) => /\.ya?ml$/.test(file) && !isExcluded(file));
  const deploying = lazy(() =>
    yaml.filter((file) => nameOf(file) === 'Chart.yaml' || DEPLOYS.test(peekText(tree, file))),
  );
  const general = (evidence: string[]): string[] => evidence.filter(generality(tree, deploying, evidence));
  const holdsOpenShift = (text: string): boolean => text.includes('openshift') && OPENSHIFT_OBJECT.test(text);
  const openShift = general(yaml.filter((file) => holdsOpenShift(peekText(tree, file))));
  const workloads = (): string[] => deploying().filter((file) => !file.includes('templates/'));
  if (openShift.length > 0 && coversWorkloads(tree, workloads(), openShift))
    return { cluster: 'openshift', why: `${openShift[0]} holds an OpenShift object` };
  const [talos] = general(
    tree.files().filter((file) => TALOS_FILE.test(file) && TALOS_SETTING.test(peekText(tree, file))),
  );
  return talos === undefined ? undefined : { cluster: 'talos', why: `${talos} configures Talos` };
}
