// Unpacks objects that hold others.

import { at, type JsonObject, listAt, mergeDeep, objectAt, stringAt } from '../base/json.ts';
import { routed, within } from '../base/origin.ts';
import { kindsOf } from '../kube/kinds.ts';
import { type Manifest, toManifest, typeOf } from '../kube/manifest.ts';
import { RBAC_GROUP } from '../kube/rbac.ts';
import { templateObjects } from './openshift-template.ts';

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

/** The objects that an operator bundle or an OpenShift Template stands for; any other object stands for itself. */
export function unbundle(manifest: Manifest, fallbackNamespace: string, assume: (text: string) => void): Manifest[] {
  const type = typeOf(manifest);
  if (type === 'template.openshift.io/Template' || type === '/Template') return templateObjects(manifest, assume);
  if (type !== 'operators.coreos.com/ClusterServiceVersion') return [manifest];
  const namespace = manifest.namespace && manifest.namespace !== 'placeholder' ? manifest.namespace : fallbackNamespace;
  return [...operatorDeployments(manifest, namespace), ...operatorGrants(manifest, namespace)];
}
