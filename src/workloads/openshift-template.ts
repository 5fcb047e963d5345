// Decides which objects `oc process` makes of an OpenShift Template, with each parameter at its default.

import { assign, at, isObject, type Json, listAt, mergeDeep, objectAt, type Path, stringAt } from '../base/json.ts';
import { noteAt, type Origin, routed } from '../base/origin.ts';
import { type Manifest, toManifest } from '../kube/manifest.ts';
import { LEGACY_RBAC_GROUP } from '../kube/rbac.ts';

const TEXT_PARAMETER = /\$\{(\w+)\}/g;
const JSON_PARAMETER = /^\$\{\{(\w+)\}\}$/;

/** The groups of the kinds that OpenShift 3 wrote with `apiVersion: v1`. */
const LEGACY_GROUPS = new Map([
  ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map((kind) => [kind, LEGACY_RBAC_GROUP] as const),
  ['DeploymentConfig', 'apps.openshift.io'],
  ['BuildConfig', 'build.openshift.io'],
  ['Project', 'project.openshift.io'],
  ['SecurityContextConstraints', 'security.openshift.io'],
]);

class Parameters {
  readonly indices: Map<string | undefined, number>;

  constructor(
    private readonly template: Json,
    private readonly assume: (text: string) => void,
  ) {
    this.indices = new Map(listAt(template, 'parameters').map((entry, index) => [stringAt(entry, 'name'), index]));
  }

  /** Undefined where the user must give it. One that is merely not given is empty, unless that leaves an object nameless. */
  private valueOf(name: string, isNeeded: boolean): string | undefined {
    const entry = at(this.template, 'parameters', this.indices.get(name) ?? -1);
    const written = at(entry, 'value') ?? '';
    if (written !== '') return typeof written === 'object' ? JSON.stringify(written) : `${written}`;
    this.assume(`Template parameter ${name} has no default.`);
    return isNeeded || at(entry, 'required') === true || stringAt(entry, 'generate') ? undefined : '';
  }

  private fillText(text: string, isName = false): string {
    return text.replace(TEXT_PARAMETER, (whole, name: string) =>
      this.indices.has(name)
        ? (this.valueOf(name, isName && whole === text) ?? name.toLowerCase().replaceAll('_', '-'))
        : whole,
    );
  }

  fill(item: Json, key = ''): Json {
    if (Array.isArray(item)) return item.map((inner) => this.fill(inner));
    if (isObject(item))
      return Object.fromEntries(
        Object.entries(item).map(([name, inner]) => [this.fillText(name), this.fill(inner, name)]),
      );
    if (typeof item !== 'string' || !item.includes('${')) return item;
    const name = JSON_PARAMETER.exec(item)?.[1];
    if (name === undefined || !this.indices.has(name)) return this.fillText(item, key === 'name');
    const text = this.valueOf(name, true) ?? 'null';
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
}

/** Only a parameter can put an object in another project than the current one. */
function withoutLiteralNamespace(object: Json): Json {
  const { namespace, ...metadata } = objectAt(object, 'metadata');
  return namespace === undefined || /\$\{\w+\}/.test(`${namespace}`) ? object : { ...objectAt(object), metadata };
}

function inOwnGroup(object: Json): Json {
  const group = at(object, 'apiVersion') === 'v1' && LEGACY_GROUPS.get(stringAt(object, 'kind') ?? '');
  return group ? assign(object, ['apiVersion'], `${group}/v1`) : object;
}

/** A field that is one parameter, or lies in one that holds JSON, is decided at that parameter's default. */
function throughParameters(object: Json, own: Origin, template: Origin, { indices }: Parameters): Origin {
  return {
    rewrite: (changes) => own.rewrite(changes),
    locate(path: Path) {
      const written = path.map((_, depth) => stringAt(object, ...path.slice(0, depth + 1))).find(Boolean);
      const trace = own.locate(path);
      const name = /^\$\{\{?(\w+)\}?\}$/.exec(written ?? '')?.[1];
      const index = name === undefined ? undefined : indices.get(name);
      if (index === undefined) return trace;
      const source = template.locate(['parameters', index, 'value']);
      return { ...source, related: [noteAt(trace, `parameter ${name} is used here`), ...source.related] };
    },
  };
}

export function templateObjects({ value, origin }: Manifest, assume: (text: string) => void): Manifest[] {
  const parameters = new Parameters(value, assume);
  const labels = objectAt(parameters.fill(objectAt(value, 'labels')));
  return listAt(value, 'objects').flatMap((object, index) => {
    const filled = inOwnGroup(parameters.fill(withoutLiteralNamespace(object)));
    const own = routed((path) => {
      const isShared = path[0] === 'metadata' && path[1] === 'labels' && at(labels, path[2] ?? '') !== undefined;
      return { origin, path: isShared ? path.slice(1) : ['objects', index, ...path] };
    });
    const labelled = Object.keys(labels).length > 0 ? mergeDeep(filled, { metadata: { labels } }) : filled;
    return toManifest(labelled, throughParameters(object, own, origin, parameters)) ?? [];
  });
}
