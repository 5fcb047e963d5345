// Each tool is a conda-forge package, the links in .tools/bin to its programs and, for some, the maker's own release.

const HELM = '3.19.0';
const KUSTOMIZE = '5.8.1';

/** The servers of the differential tests: a recent one, and the last with PodSecurityPolicy. */
export const PSA_SERVER = '1.34.3';
export const PSP_SERVER = '1.24.3';

const os = process.platform === 'win32' ? 'windows' : process.platform;
const arch = process.arch === 'x64' ? 'amd64' : process.arch;
const extension = os === 'windows' ? 'zip' : 'tar.gz';
const helmArchive = `helm-v${HELM}-${os}-${arch}.${extension}`;

export const ESSENTIAL = [
  {
    conda: `kubernetes-helm=${HELM}`,
    links: { helm: 'helm' },
    release: {
      folder: 'https://get.helm.sh/',
      archive: helmArchive,
      checksums: `${helmArchive}.sha256sum`,
      inside: `${os}-${arch}`,
    },
  },
  {
    conda: `kustomize=${KUSTOMIZE}`,
    links: { kustomize: 'kustomize' },
    release: {
      folder: `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv${KUSTOMIZE}/`,
      archive: `kustomize_v${KUSTOMIZE}_${os}_${arch}.${extension}`,
      checksums: 'checksums.txt',
      inside: '.',
    },
  },
];

/** One etcd and one kubectl serve every version. */
export function controlPlane(version) {
  const programs = ['kube-apiserver', 'kube-controller-manager'];
  return [
    { conda: 'etcd=3.4.16', links: { etcd: 'etcd' } },
    { conda: `kubernetes-client=${PSA_SERVER}`, links: { kubectl: 'kubectl' } },
    {
      conda: `kubernetes-server=${version}`,
      links: Object.fromEntries(programs.map((program) => [`${program}-${version}`, program])),
    },
  ];
}

export const FOR_CI = [
  { conda: 'kubernetes-helm=4.2.0', links: { helm4: 'helm' } },
  { conda: 'actionlint=1.7.12', links: { actionlint: 'actionlint' } },
  { conda: 'flux=2.8.8', links: { flux: 'flux' } },
  { conda: 'cue=0.16.1', links: { cue: 'cue' } },
  { conda: 'helmfile=1.5.2', links: { helmfile: 'helmfile' } },
  { conda: 'kyverno-cli=1.17.1', links: { kyverno: 'kyverno' } },
  { conda: 'openshift-cli=4.20.2', links: { oc: 'oc' } },
  { conda: 'nodejs=24', links: { node24: 'node' } },
  ...[PSA_SERVER, PSP_SERVER].flatMap(controlPlane),
];
