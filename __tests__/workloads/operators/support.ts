import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { admitRevisions } from '../../../src/scan/scan.ts';
import { openScan } from '../../../src/scan/settings/settings.ts';
import { namespace, scanFiles, stream } from '../../support/objects.ts';
import { folder, podgate } from '../../support/repo.ts';

export const CONFINED = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
export const SAFE_POD = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
export const OPENSHIFT = { clusters: ['openshift@4.18'] };

/** An object in namespace `team`, of a kind given as `GROUP/KIND`. */
export function resource(type, spec, metadata = {}) {
  const [group, kind] = type.split('/');
  return { apiVersion: `${group}/v1`, kind, metadata: { name: 'x', namespace: 'team', ...metadata }, spec };
}

export function configMap(name, data, inNamespace = 'system') {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: inNamespace }, data };
}

export function podTemplate(securityContext, spec = {}, metadata = undefined) {
  return { metadata, spec: { containers: [{ name: 'app', image: 'app:1', securityContext }], ...spec } };
}

export function app(template, metadata = {}) {
  return resource('apps/Deployment', { selector: {}, template }, { name: 'app', ...metadata });
}

/** An operator's own Deployment, where nothing is enforced. */
export function installed(image, container = {}, serviceAccountName = 'operator') {
  const template = { spec: { serviceAccountName, containers: [{ name: 'manager', image, ...container }] } };
  return app(template, { name: 'operator', namespace: 'system' });
}

/** The accounts that the operators' own Deployments run as. */
function accountsOf(objects) {
  return objects
    .filter(({ kind, metadata }) => kind === 'Deployment' && metadata.namespace === 'system')
    .map(({ spec }) => ({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: spec.template.spec.serviceAccountName, namespace: 'system' },
    }));
}

export function filesOf(level, objects, config) {
  const files = {
    'ns.yaml': stream(namespace('team', level), namespace('system', 'privileged'), ...accountsOf(objects)),
    'a.yaml': stream(...objects),
  };
  return config ? { ...files, '.podgate.yaml': JSON.stringify(config) } : files;
}

/** Each finding as `severity rule container`, sorted. */
export function faultsOf({ findings }) {
  return findings
    .map(({ severity, rule, container = 'pod' }) => `${severity} ${rule.split('/')[1]} ${container}`)
    .sort();
}

export async function faults(level, objects, { config, ...options } = {}) {
  return faultsOf(await scanFiles(filesOf(level, objects, config), { clusters: ['kubernetes@1.34'], ...options }));
}

/** The pods that admission ends with, under the likeliest settings. */
export async function finalPods(files, cluster = 'kubernetes@1.34') {
  const { head } = await admitRevisions(await openScan({ cwd: folder(files), clusters: [cluster] }));
  return head[0].reviews.map(({ verdict }) => verdict.pods[0].spec);
}

export const namesIn = ({ initContainers = [], containers }) =>
  [initContainers, containers].map((list) => list.map(({ name }) => name).join(' ')).join(' | ');

/** Runs `podgate fix --all`, and gives the files that it changed and the exit status of the next scan. */
export async function fixed(files, flags = ['--cluster', 'kubernetes@1.34']) {
  const root = folder(files);
  await podgate(root, ['fix', '--all', ...flags]);
  const after = Object.keys(files).map((file) => [file, readFileSync(join(root, file), 'utf8')]);
  const { exit } = await podgate(root, ['scan', '--no-fixes', ...flags]);
  return { exit, changed: Object.fromEntries(after.filter(([file, text]) => text !== files[file])) };
}
