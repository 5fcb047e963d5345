// Builds what a template starts with: `.Chart`, `.Release`, `.Capabilities` and `.Files`.

import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isObject, type Json, objectAt } from '../../../base/json.ts';
import { yamlPieces } from '../../../gotemplate/encode.ts';
import { inLimitedTime } from '../../../gotemplate/functions/patterns.ts';
import { textOf } from '../../../gotemplate/print.ts';
import { UNWRITTEN } from '../../../gotemplate/tag.ts';
import { Dict, entriesOf, fromJson, fromPieces, NIL, type Value } from '../../../gotemplate/value.ts';
import type { Blob } from '../../../tree/blob.ts';
import { textOf as scalarText } from '../chart.ts';
import type { Release } from '../release.ts';
import type { Scope } from './scopes.ts';

type Method = (args: Value[]) => Value;

/** The API versions that helm offers without a cluster. */
const BUILT_IN = Object.entries({
  apps: 'v1 v1beta1 v1beta2',
  autoscaling: 'v1 v2 v2beta1 v2beta2',
  batch: 'v1 v1beta1',
  extensions: 'v1beta1',
  policy: 'v1 v1beta1',
  'admissionregistration.k8s.io': 'v1 v1alpha1 v1beta1',
  'apiextensions.k8s.io': 'v1 v1beta1',
  'authentication.k8s.io': 'v1 v1alpha1 v1beta1',
  'authorization.k8s.io': 'v1 v1beta1',
  'certificates.k8s.io': 'v1 v1alpha1 v1beta1',
  'coordination.k8s.io': 'v1 v1alpha2 v1beta1',
  'discovery.k8s.io': 'v1 v1beta1',
  'events.k8s.io': 'v1 v1beta1',
  'flowcontrol.apiserver.k8s.io': 'v1 v1beta1 v1beta2 v1beta3',
  'networking.k8s.io': 'v1 v1beta1',
  'node.k8s.io': 'v1 v1alpha1 v1beta1',
  'rbac.authorization.k8s.io': 'v1 v1alpha1 v1beta1',
  'resource.k8s.io': 'v1 v1alpha3 v1beta1 v1beta2',
  'scheduling.k8s.io': 'v1 v1alpha1 v1beta1',
  'storage.k8s.io': 'v1 v1alpha1 v1beta1',
}).flatMap(([group, versions]) => versions.split(' ').map((version) => `${group}/${version}`));

// Templates ask for it only to refuse an old helm, and any helm that rendered the chart is new enough.
const HELM_VERSION = 'v3.19.0';

export function builtin(json: Json): Value {
  return fromJson(json, UNWRITTEN);
}

function lazyMap(fill: () => [string, Value][]): Value {
  return { data: new Dict(fill), tag: UNWRITTEN };
}

function withMethods(value: Value, methods: Record<string, Method>): Value {
  return { ...value, methods: new Map(Object.entries(methods)) };
}

function capabilitiesOf({ capabilities }: Release): Value {
  const Version = `v${capabilities.kubeVersion.replace(/^v/, '')}`;
  const [Major = '', Minor = ''] = Version.slice(1).split('.');
  const offered = [...(capabilities.installs ? [] : ['v1', ...BUILT_IN]), ...capabilities.apiVersions];
  const kube = builtin({ Version, GitVersion: Version, Major, Minor });
  const Has: Method = ([name = NIL]) => builtin(offered.includes(textOf(name)));
  const printed = (): Value => builtin(`{{${Version} ${Major} ${Minor}} [${offered.join(' ')}] {${HELM_VERSION}   }}`);
  const parts = lazyMap(() => [
    ['KubeVersion', withMethods(kube, { String: () => builtin(Version) })],
    ['APIVersions', withMethods(builtin(offered), { Has })],
    ['HelmVersion', builtin({ Version: HELM_VERSION })],
  ]);
  return withMethods(parts, { String: printed });
}

/** Chart.yaml, under the names of helm's Go struct. */
function metadataOf({ chart, name, prefix }: Scope): Value {
  const asStruct = (json: Json): Json => {
    if (Array.isArray(json)) return json.map(asStruct);
    if (!isObject(json)) return scalarText(json) ?? json;
    const fieldName = (key: string): string => key.replace(/^(?:api|url|.)/, (start) => start.toUpperCase());
    const fields = Object.entries(json).map(([key, item]) => [
      fieldName(key),
      key === 'annotations' ? item : asStruct(item),
    ]);
    return Object.fromEntries(fields);
  };
  const written = objectAt(asStruct(chart.metadata.value));
  return builtin({ AppVersion: '', Description: '', ...written, Name: name, IsRoot: prefix.length === 0 });
}

function filesOf(folder: string, files: [string, Blob][]): Value {
  const content = (path: string, blob: Blob): Value => ({
    data: blob.text,
    tag: { template: `${folder}/${path}`, line: 1 },
  });
  const Get: Method = ([path = NIL]) => {
    const found = files.find(([name]) => name === textOf(path));
    return found ? content(...found) : builtin('');
  };
  const asYaml = (read: (path: string, blob: Blob) => Value): Value => {
    const byName = lazyMap(() => files.map(([path, blob]) => [posix.basename(path), read(path, blob)]));
    return fromPieces(yamlPieces(byName), UNWRITTEN);
  };
  const Glob: Method = ([pattern = NIL]) => {
    // Helm's `**` crosses folders even within a name, as in `**.yaml`.
    const glob = textOf(pattern).replace(/\*\*(?=[^/])/g, '**/*');
    const matching = inLimitedTime(() => {
      const isMatch = picomatch(glob, { dot: true });
      return files.filter(([path]) => isMatch(path));
    });
    return filesOf(folder, matching);
  };
  const all = lazyMap(() => files.map(([path, blob]) => [path, content(path, blob)]));
  return withMethods(all, {
    Get,
    GetBytes: Get,
    Glob,
    Lines: (args) => builtin(textOf(Get(args)).replace(/\n$/, '').split('\n')),
    AsConfig: () => asYaml(content),
    AsSecrets: () => asYaml((_, blob) => builtin(blob.bytes.toString('base64'))),
  });
}

/** The dot that a chart's templates start with. Subcharts' are under its `Subcharts`. */
export function contextOf(release: Release, scope: Scope, values: Value): Value {
  const isPlainFile = ([path]: [string, Blob]): boolean => !/^(?:templates\/|(?:Chart|values)\.yaml$)/.test(path);
  const { name: Name, namespace: Namespace, isUpgrade: IsUpgrade = false } = release;
  const revision = { IsInstall: !IsUpgrade, IsUpgrade, Revision: IsUpgrade ? 2 : 1 };
  const subcharts = (): [string, Value][] =>
    scope.children.map((child) => [child.name, contextOf(release, child, entriesOf(values).get(child.name) ?? NIL)]);
  return lazyMap(() => [
    ['Values', withMethods(values, { AsMap: () => values })],
    ['Chart', metadataOf(scope)],
    ['Release', builtin({ Name, Namespace, Service: 'Helm', ...revision })],
    ['Capabilities', capabilitiesOf(release)],
    ['Files', filesOf(scope.folder, [...scope.chart.files].filter(isPlainFile))],
    ['Subcharts', lazyMap(subcharts)],
  ]);
}
