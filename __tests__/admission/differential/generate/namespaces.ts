const LEVELS = ['privileged', 'baseline', 'baseline', 'restricted', 'restricted', 'restricted'];
/** Both sides of every version at which a check changes. */
const MINORS = [0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 99];
const BAD_LABELS = [
  ...[{ enforce: 'Restricted' }, { warn: '' }, { audit: 'none' }, { 'enforce-version': '1.25' }],
  ...[
    { 'warn-version': 'v1.25.0' },
    { 'audit-version': 'v1.05' },
    { 'enforce-version': 'v2.0' },
    { enforced: 'restricted' },
  ],
];

function settings(random, levelShare, versionShare) {
  const version = () => (random.chance(0.15) ? 'latest' : `v1.${random.pick(MINORS)}`);
  return {
    enforce: random.maybe(levelShare, random.pick(LEVELS)),
    'enforce-version': random.maybe(versionShare, version()),
    warn: random.maybe(0.4, random.pick(LEVELS)),
    'warn-version': random.maybe(0.3, version()),
    audit: random.maybe(0.2, random.pick(LEVELS)),
  };
}

export function namespace(random, name, { labelled = 0.85, mistakes = 0 } = {}) {
  const written = { ...settings(random, labelled, 0.5), ...random.maybe(mistakes, random.pick(BAD_LABELS)) };
  const labels = Object.entries(written).map(([key, value]) => [`pod-security.kubernetes.io/${key}`, value]);
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: Object.fromEntries(labels) } };
}

export const EXEMPT_NAMESPACE = 'exempt';

export function admissionConfiguration(random, minor) {
  const configuration = {
    apiVersion: `pod-security.admission.config.k8s.io/${minor >= 25 ? 'v1' : 'v1beta1'}`,
    kind: 'PodSecurityConfiguration',
    defaults: { ...settings(random, 0, 0.3), enforce: 'baseline' },
    exemptions: {
      namespaces: [EXEMPT_NAMESPACE],
      runtimeClasses: ['kata'],
      // The second creates no pods, so its exemption spares none.
      usernames: ['replication-controller', 'deployment-controller'].map(
        (name) => `system:serviceaccount:kube-system:${name}`,
      ),
    },
  };
  const plugins = [{ name: 'PodSecurity', configuration }];
  return { apiVersion: 'apiserver.config.k8s.io/v1', kind: 'AdmissionConfiguration', plugins };
}
