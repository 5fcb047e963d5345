import { scan } from '../../../src/commands/scan.ts';
import { deployment, namespace, scanFiles, stream } from '../../support/objects.ts';
import { repository } from '../../support/repo.ts';

export const CLUSTER = { clusters: ['kubernetes@1.34'] };
export const SHOP = { 'ns.yaml': namespace('shop') };

const inShop = (kind, name, fields) =>
  stream({ apiVersion: 'v1', kind, metadata: { name, namespace: 'shop' }, ...fields });

export const account = (name, fields) => inShop('ServiceAccount', name, fields);
export const range = (...limits) => inShop('LimitRange', 'sizes', { spec: { limits } });
export const quota = (hard, more) => inShop('ResourceQuota', 'budget', { spec: { hard, ...more } });
export const priorityClass = (name, more) =>
  stream({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name }, value: 100, ...more });
export const runtimeClass = (name, more) =>
  stream({ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name }, handler: name, ...more });

/** A Deployment in `shop`. `spec` holds further lines of its own spec. */
export function web({ resources, spec, annotations, ...options } = {}) {
  const container = resources && `resources:\n${stream(resources).trimEnd().replace(/^/gm, '  ')}`;
  return deployment({ namespace: 'shop', container, ...options })
    .replace('\nspec:\n', spec ? `\nspec:\n  ${spec.replaceAll('\n', '\n  ')}\n` : '$&')
    .replace('    metadata:\n', annotations ? `$&      annotations: ${JSON.stringify(annotations)}\n` : '$&');
}

export const judged = (files, options) => scanFiles({ ...SHOP, ...files }, { ...CLUSTER, ...options });

export function changed(before, change, options) {
  return scan({
    cwd: repository({ ...SHOP, ...before }, change),
    base: 'HEAD~1',
    fixes: false,
    ...CLUSTER,
    ...options,
  });
}

/** Each finding as `severity rule workload`, with its status unless it is new. */
export const told = ({ findings }) =>
  findings.map(({ severity, rule, workload, status }) =>
    [status !== 'new' && status, severity, rule.split('/')[1], workload?.name].filter(Boolean).join(' '),
  );
