// The HTTP-01 solver. Follows cert-manager 1.21: pkg/issuer/acme/http/pod.go.

import { sortedUnique } from '../../base/collections.ts';
import { at, type Json, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import { customKinds } from '../../kube/kinds.ts';
import type { Addon } from '../addons/addon.ts';
import { ABSENT, matching } from '../fields/field.ts';
import { merged, orElse } from '../fields/merge.ts';
import { CONFINED, NO_ESCALATION, READ_ONLY, RUNTIME_DEFAULT } from './contexts.ts';
import { type Model, NO_NAMESPACE, type PodDraft, type Resource, uncertainty } from './model.ts';

const GROUP = 'cert-manager.io';

const addon: Addon = {
  name: 'cert-manager',
  title: 'cert-manager',
  version: '1.21',
  home: { namespace: 'cert-manager', serviceAccount: 'cert-manager' },
  image: /[/"' ]cert-manager-controller[:@]/,
  settings: {
    solverRunAsNonRoot: {
      type: 'boolean',
      about: "cert-manager's --acme-http01-solver-run-as-non-root",
      fallback: true,
    },
  },
  container(container) {
    const flag = container
      .at('args')
      .items.findLast(({ text }) => text?.startsWith('--acme-http01-solver-run-as-non-root='));
    return { solverRunAsNonRoot: flag?.as(flag.text?.split('=')[1]) };
  },
  chart: { name: /^cert-manager$/, publisher: /jetstack|cert-manager/ },
};

/** How well a solver's selector fits one name of a Certificate. Higher is better, and undefined is no match. */
function fitOf(selector: Json | undefined, certificate: Json, name: string): number | undefined {
  const labels = Object.entries(objectAt(selector, 'matchLabels'));
  const names = stringsAt(selector, 'dnsNames');
  const zones = stringsAt(selector, 'dnsZones');
  const depths = zones.flatMap((zone) => (`.${name}`.endsWith(`.${zone}`) ? zone.split('.').length : []));
  const matches =
    labels.every(([key, value]) => at(certificate, 'metadata', 'labels', key) === value) &&
    (names.length === 0 || names.includes(name)) &&
    (zones.length === 0 || depths.length > 0);
  return matches ? Number(names.length > 0) * 1e6 + Math.max(0, ...depths) * 1e3 + labels.length : undefined;
}

/** A solver runs beside each Certificate for one of whose names it is the best fit. */
function namespacesOf({ kind, name, namespace, spec, around }: Resource, solver: number): string[] {
  const selectors = spec.at('acme', 'solvers').items.map((one) => one.at('selector').value);
  const certificates = around.all(`${GROUP}/Certificate`, kind === 'Issuer' ? namespace : undefined);
  const users = certificates.filter(({ manifest: { value } }) => {
    const reference = objectAt(value, 'spec', 'issuerRef');
    if ((reference.kind ?? 'Issuer') !== kind || reference.name !== name) return false;
    const names = stringsAt(value, 'spec', 'dnsNames');
    return (names.length > 0 ? names : [stringAt(value, 'spec', 'commonName') ?? '']).some((one) => {
      const fits = selectors.map((selector) => fitOf(selector, value, one) ?? -1);
      return fits[solver] !== -1 && fits.indexOf(Math.max(...fits)) === solver;
    });
  });
  return sortedUnique(users.map((user) => user.namespace));
}

const NO_CERTIFICATE = uncertainty("a Certificate that this solver's selector matches, of which the scan holds none");

function pods(resource: Resource): PodDraft[] {
  const { kind, spec, settings } = resource;
  return matching(spec, 'acme.solvers.*.http01.*').flatMap(({ field: solver, path }) => {
    const template = solver.at('podTemplate');
    const isHardened = settings.since('1.10');
    const defaults = { runAsNonRoot: settings.isOn('solverRunAsNonRoot'), ...(isHardened && RUNTIME_DEFAULT) };
    const pod = {
      metadata: merged({ annotations: { 'sidecar.istio.io/inject': 'false' } }, template.at('metadata')),
      spec: {
        serviceAccountName: template.at('spec', 'serviceAccountName'),
        automountServiceAccountToken: false,
        securityContext: orElse(settings.since('1.16') ? template.at('spec', 'securityContext') : ABSENT, defaults),
        containers: [
          { name: 'acmesolver', securityContext: isHardened ? { ...CONFINED, ...READ_ONLY } : NO_ESCALATION },
        ],
      },
    };
    const index = Number(path[2]);
    const used = namespacesOf(resource, index);
    const isSelective = spec.at('acme', 'solvers', index, 'selector').keys.length > 0;
    // An Ingress may yet ask for a Certificate. Undefined stands for the issuer's own namespace.
    const namespaces = kind === 'ClusterIssuer' && used.length > 0 ? used : [undefined];
    return namespaces.map(
      (namespace): PodDraft => ({
        pod,
        through: 'Pod',
        name: 'cm-acme-http-solver',
        namespace,
        anchor: solver,
        uncertainties: [
          isSelective && used.length === 0 && NO_CERTIFICATE,
          kind === 'ClusterIssuer' && !namespace && NO_NAMESPACE,
        ],
      }),
    );
  });
}

export const certManagerModel: Model = {
  addon,
  group: GROUP,
  kinds: ['Issuer', 'ClusterIssuer'],
  reads: customKinds('setting', GROUP, 'Certificate').map((kind) => ({
    ...kind,
    containing: /\bissuerRef\b/,
  })),
  pods,
};
