import {
  at,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  mergeDeep,
  objectAt,
  type Path,
  stringAt,
} from '../base/json.ts';
import { locate, noteAt, type Origin, routed, within } from '../base/origin.ts';
import { kindsOf } from '../kube/kinds.ts';
import { type Manifest, toManifest, typeOf } from '../kube/manifest.ts';
import { RBAC_GROUP } from '../kube/rbac.ts';

export const BUNDLE_KINDS = [
  ...kindsOf('bundle', 'operators.coreos.com', 'ClusterServiceVersion'),
  ...kindsOf('bundle', ['template.openshift.io', ''], 'Template'),
];

const INSTALL = ['spec', 'install', 'spec'];
const POD_ANNOTATIONS = ['spec', 'template', 'metadata', 'annotations'];

function operatorDeployments({ value, origin }: Manifest, namespace: string): Manifest[] {
  const annotations = objectAt(value, 'metadata', 'annotations');
  return listAt(value, ...INSTALL, 'deployments').flatMap((entry, index) => {
    // OLM copies the bundle's annotations onto each pod, over the template's own.
    const spec = mergeDeep(at(entry, 'spec'), { template: { metadata: { annotations } } });
    const metadata = { name: stringAt(entry, 'name') ?? '', namespace };
    const own = routed((path) => {
      const copied = path.slice(0, 4).join() === POD_ANNOTATIONS.join() && at(annotations, path[4] ?? '') !== undefined;
      return {
        origin,
        path: copied ? path.slice(2) : [...INSTALL, 'deployments', index, ...(path[0] === 'spec' ? path : ['name'])],
      };
    });
    return toManifest({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec }, own) ?? [];
  });
}

function operatorGrants({ value, origin, name: bundle }: Manifest, namespace: string): Manifest[] {
  return (['permissions', 'clusterPermissions'] as const).flatMap((field) =>
    listAt(value, ...INSTALL, field).flatMap((entry, index) => {
      const kind = field === 'permissions' ? 'Role' : 'ClusterRole';
      const account = stringAt(entry, 'serviceAccountName') ?? 'default';
      const name = `${bundle}-${account}-${index}`;
      const common = { apiVersion: `${RBAC_GROUP}/v1`, metadata: { name, namespace } };
      const objects: JsonObject[] = [
        { ...common, kind, rules: listAt(entry, 'rules') },
        {
          ...common,
          kind: `${kind}Binding`,
          roleRef: { kind, name },
          subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
        },
      ];
      return objects.flatMap((object) => toManifest(object, within(origin, ...INSTALL, field, index)) ?? []);
    }),
  );
}

const PARAMETER = /\$\{\{(\w+)\}\}|\$\{(\w+)\}/g;

/** A Template's objects as `oc process` gives them, with each parameter at its default. */
function templateObjects({ value, origin }: Manifest, assume: (text: string) => void): Manifest[] {
  const parameters = new Map(
    listAt(value, 'parameters').map((entry, index) => [stringAt(entry, 'name'), { entry, index }]),
  );
  const fill = (item: Json): Json => {
    if (Array.isArray(item)) return item.map(fill);
    if (isObject(item)) return Object.fromEntries(Object.entries(item).map(([key, inner]) => [key, fill(inner)]));
    if (typeof item !== 'string' || !item.includes('${')) return item;
    const text = item.replace(PARAMETER, (whole, raw: string | undefined, quoted: string | undefined) => {
      const { entry } = parameters.get(raw ?? quoted) ?? {};
      const written = at(entry, 'value') ?? undefined;
      const given = typeof written === 'object' ? JSON.stringify(written) : written;
      if (entry && given === undefined) assume(`Template parameter ${raw ?? quoted} has no default.`);
      return entry ? `${given ?? (raw ? 'null' : quoted?.toLowerCase().replaceAll('_', '-'))}` : whole;
    });
    try {
      return /^\$\{\{\w+\}\}$/.test(item) ? JSON.parse(text) : text;
    } catch {
      return text;
    }
  };
  return listAt(value, 'objects').flatMap((object, index) => {
    const own = within(origin, 'objects', index);
    const traced: Origin = {
      rewrite: (changes) => own.rewrite(changes),
      locate(path: Path) {
        const written = stringAt(object, ...path);
        const trace = own.locate(path);
        const name = /^\$\{\{?(\w+)\}?\}$/.exec(written ?? '')?.[1];
        const parameter = name ? parameters.get(name) : undefined;
        if (!parameter) return trace;
        const source = locate({ origin, path: ['parameters', parameter.index, 'value'] });
        return { ...source, related: [noteAt(trace, `parameter ${name} is used here`), ...source.related] };
      },
    };
    return toManifest(fill(object), traced) ?? [];
  });
}

/** The objects that an operator bundle or an OpenShift Template stands for; any other object stands for itself. */
export function unbundle(manifest: Manifest, fallbackNamespace: string, assume: (text: string) => void): Manifest[] {
  const type = typeOf(manifest);
  if (type === 'template.openshift.io/Template' || type === '/Template') return templateObjects(manifest, assume);
  if (type !== 'operators.coreos.com/ClusterServiceVersion') return [manifest];
  const namespace = manifest.namespace && manifest.namespace !== 'placeholder' ? manifest.namespace : fallbackNamespace;
  return [...operatorDeployments(manifest, namespace), ...operatorGrants(manifest, namespace)];
}
