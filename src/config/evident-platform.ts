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
function generality(tree: Tree, yaml: readonly string[], evidence: readonly string[]): (file: string) => boolean {
  const deploying = lazy(() =>
    yaml.filter((file) => nameOf(file) === 'Chart.yaml' || DEPLOYS.test(peekText(tree, file))),
  );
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

export function evidentPlatform(tree: Tree, isExcluded: Matcher): EvidentPlatform | undefined {
  const yaml = tree.files().filter((file) => /\.ya?ml$/.test(file) && !isExcluded(file));
  const general = (evidence: string[]): string | undefined => evidence.find(generality(tree, yaml, evidence));
  const holdsOpenShift = (text: string): boolean => text.includes('openshift') && OPENSHIFT_OBJECT.test(text);
  const openShift = general(yaml.filter((file) => holdsOpenShift(peekText(tree, file))));
  if (openShift) return { cluster: 'openshift', why: `${openShift} holds an OpenShift object` };
  const talos = general(
    tree.files().filter((file) => TALOS_FILE.test(file) && TALOS_SETTING.test(peekText(tree, file))),
  );
  return talos === undefined ? undefined : { cluster: 'talos', why: `${talos} configures Talos` };
}
