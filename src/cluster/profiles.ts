// The defaults of each distribution.

import type { JsonObject } from '../base/json.ts';
import {
  EKS_POLICIES,
  K3S_HARDENED_POLICIES,
  RKE1_POLICIES,
  RKE2_CIS_POLICIES,
  RKE2_POLICIES,
} from './default-psps.ts';
import type { Level } from './levels.ts';

/** A distribution's admission defaults. Every version is `latest`; warn and audit share one level. */
export interface Profile {
  summary: string;
  enforce?: Level;
  warn?: Level;
  /** The minor version from which those levels hold. */
  since?: number;
  exempt?: (minor: number, patch: number) => string[];
  /** Its PodSecurityPolicies and their grants, up to 1.24. */
  policies?: JsonObject[];
  /** PSP is on up to 1.24, whatever the repository holds. */
  runsPsp?: boolean;
  assumption?: string;
}

const RESTRICTED = { enforce: 'restricted', warn: 'restricted' } as const;

const RANCHER_EXEMPT = [
  ...['ingress-nginx', 'kube-system', 'longhorn-system', 'rancher-alerting-drivers', 'cis-operator-system'],
  ...['istio-system', 'tigera-operator', 'cattle-system'],
  ...['epinio', 'fleet', 'fleet-local', 'neuvector', 'monitoring', 'csp-adapter', 'externalip', 'gatekeeper']
    .concat('istio', 'logging', 'windows-gmsa', 'sriov', 'ui-plugin', 'provisioning-capi')
    .map((name) => `cattle-${name}-system`),
];

/** The first patch release of each minor version in which RKE2 exempts the renamed compliance operator. */
const RKE2_RENAMED: Record<number, number> = { 33: 10, 34: 6, 35: 3 };

function rke2Exempt(minor: number, patch: number): string[] {
  const renamed = minor > 35 || patch >= (RKE2_RENAMED[minor] ?? Infinity);
  const tigera = minor === 25 && patch === 0 ? [] : ['tigera-operator'];
  return ['kube-system', ...tigera, renamed ? 'compliance-operator-system' : 'cis-operator-system'];
}

/** OpenShift's defaults vary by release, and are in `openshift.ts`. */
export const PROFILES: Record<string, Profile> = {
  kubernetes: {
    summary: 'Any cluster. Upstream enforces nothing by default; podgate assumes baseline.',
    enforce: 'baseline',
  },
  talos: { summary: 'Talos Linux.', enforce: 'baseline', warn: 'restricted', exempt: () => ['kube-system'] },
  rke2: { summary: 'RKE2.', policies: RKE2_POLICIES, runsPsp: true },
  'rke2-cis': {
    summary: 'RKE2 with the CIS profile.',
    ...RESTRICTED,
    since: 25,
    exempt: rke2Exempt,
    policies: RKE2_CIS_POLICIES,
    runsPsp: true,
  },
  rke1: { summary: 'RKE1. Its default PSP counts once PSP is on.', policies: RKE1_POLICIES },
  'rke1-restricted': {
    summary: 'RKE1 with `pod_security_configuration: restricted`.',
    ...RESTRICTED,
    exempt: () => ['ingress-nginx', 'kube-system'],
    policies: RKE1_POLICIES,
  },
  k3s: { summary: 'k3s, which ships no policy.' },
  'k3s-hardened': {
    summary: "k3s set up by its hardening guide's examples.",
    ...RESTRICTED,
    since: 25,
    exempt: () => ['kube-system', 'compliance-operator-system'],
    policies: K3S_HARDENED_POLICIES,
    runsPsp: true,
  },
  'rancher-restricted': {
    summary: "Rancher's restricted template.",
    ...RESTRICTED,
    exempt: () => RANCHER_EXEMPT,
    assumption: "Rancher's exempt namespaces differ between releases; add yours under podSecurity.exemptions.",
  },
  eks: { summary: 'Amazon EKS.', policies: EKS_POLICIES, runsPsp: true },
  gke: {
    summary: 'GKE Standard.',
    assumption: 'GKE is assumed to enforce nothing by default. For an Autopilot cluster, use gke-autopilot.',
  },
  'gke-autopilot': {
    summary: 'GKE Autopilot.',
    assumption:
      "Autopilot's constraints are taken from Google's documentation, for a cluster with no allowlist and without allow-net-admin.",
  },
  aks: { summary: 'Azure AKS.', assumption: 'AKS is assumed to enforce nothing by default.' },
};
