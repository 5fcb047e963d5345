import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, until } from './client.ts';

// Admission needs no kubelet, scheduler or image: admitted pods stay Pending.

const CONTROLLERS = [
  ...['deployment', 'replicaset', 'replicationcontroller', 'statefulset', 'daemonset', 'job', 'cronjob'],
  ...['serviceaccount', 'serviceaccount-token', 'clusterrole-aggregation', 'resourcequota'],
];

/** Has no rights until a test grants some. The kubeconfig has a context of this name. */
export const LIMITED_USER = 'podgate';
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'Metadata', users: [LIMITED_USER] },
    {
      level: 'RequestResponse',
      verbs: ['create'],
      userGroups: ['system:serviceaccounts:kube-system'],
      resources: [{ group: '', resources: ['pods'] }],
    },
    { level: 'None' },
  ],
};

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function writeSettings(cwd, port, token, admission) {
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'ignore' });
  openssl('genrsa -out sa.key 2048');
  openssl(
    'req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1',
  );
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': 'tls.crt' } }],
    users: [
      { name: 'admin', user: { token } },
      { name: LIMITED_USER, user: { token: `${token}-limited` } },
    ],
    contexts: [
      { name: 'test', context: { cluster: 'test', user: 'admin' } },
      { name: LIMITED_USER, context: { cluster: 'test', user: LIMITED_USER } },
    ],
    'current-context': 'test',
  };
  writeFileSync(join(cwd, 'tokens.csv'), `${token},admin,1,system:masters\n${token}-limited,${LIMITED_USER},2\n`);
  for (const [name, value] of Object.entries({ kubeconfig, 'audit.json': AUDIT_POLICY, 'admission.json': admission })) {
    if (value) writeFileSync(join(cwd, name), JSON.stringify(value));
  }
}

function etcdFlags(client, peer) {
  const [clientUrl, peerUrl] = [client, peer].map((port) => `http://127.0.0.1:${port}`);
  return `--data-dir=etcd --unsafe-no-fsync --listen-client-urls=${clientUrl} --advertise-client-urls=${clientUrl}
    --listen-peer-urls=${peerUrl} --initial-advertise-peer-urls=${peerUrl} --initial-cluster=default=${peerUrl}`;
}

function serverFlags(etcd, port, { psp, admission }) {
  return `--etcd-servers=http://127.0.0.1:${etcd} --secure-port=${port}
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
    --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv --authorization-mode=RBAC
    --allow-privileged --service-cluster-ip-range=10.96.0.0/16 --service-account-issuer=https://kubernetes.default.svc
    --service-account-key-file=sa.key --service-account-signing-key-file=sa.key
    --audit-policy-file=audit.json --audit-log-path=audit.log --audit-log-maxsize=10000
    ${psp ? '--enable-admission-plugins=PodSecurityPolicy' : ''}
    ${admission ? '--admission-control-config-file=admission.json' : ''}`;
}

/** Without their own credentials the controllers would act as the administrator, who may use every PSP. */
function managerFlags(minor) {
  return `--kubeconfig=kubeconfig --secure-port=0 --bind-address=127.0.0.1 ${minor <= 21 ? '--port=0' : ''}
    --leader-elect=false --use-service-account-credentials --service-account-private-key-file=sa.key
    --root-ca-file=tls.crt --kube-api-qps=200 --kube-api-burst=400 --controllers=${CONTROLLERS}`;
}

/** Starts etcd, kube-apiserver and kube-controller-manager on loopback. */
export async function startControlPlane(version, options) {
  const cwd = mkdtempSync(join(tmpdir(), 'pg-control-plane-'));
  const [[etcd, peer, port], token, minor] = [await freePorts(3), randomUUID(), Number(version.split('.')[1])];
  const children = [];
  const stop = () => {
    for (const { child } of children) child.kill('SIGKILL');
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  };
  const launch = (program, flags) => {
    const log = join(cwd, `${program}.log`);
    const output = openSync(log, 'w');
    const env = { PATH: process.env.PATH };
    children.push({
      log,
      child: spawn(program, flags.trim().split(/\s+/), { cwd, env, stdio: ['ignore', output, output] }),
    });
    closeSync(output);
  };
  const served = (api, path) =>
    until(path, () => {
      const ended = children.find(({ child }) => child.exitCode !== null);
      if (ended) throw new Error(`${ended.child.spawnfile} ended:\n${readFileSync(ended.log, 'utf8').slice(-2000)}`);
      return api.exists(path);
    });
  try {
    writeSettings(cwd, port, token, options.admission);
    const api = new Client(port, readFileSync(join(cwd, 'tls.crt')), token);
    launch('etcd', etcdFlags(etcd, peer));
    launch(`kube-apiserver-${version}`, serverFlags(etcd, port, options));
    await served(api, '/readyz');
    launch(`kube-controller-manager-${version}`, managerFlags(minor));
    await served(api, '/api/v1/namespaces/default/serviceaccounts/default');
    const files = { kubeconfig: join(cwd, 'kubeconfig'), auditLog: join(cwd, 'audit.log') };
    return { ...options, ...files, api, minor, stop };
  } catch (error) {
    stop();
    throw error;
  }
}
