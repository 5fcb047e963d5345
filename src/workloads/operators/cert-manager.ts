// The HTTP-01 solver. Follows cert-manager 1.21: pkg/issuer/acme/http/pod.go.

import { sortedUnique } from '../../base/collections.ts';
import { objectAt } from '../../base/json.ts';
import { customKinds } from '../../kube/kinds.ts';
import type { Addon } from '../addons/addon.ts';
import { ABSENT, matching } from '../fields/field.ts';
import { merged, orElse } from '../fields/merge.ts';
import { CONFINED, NO_ESCALATION, READ_ONLY, RUNTIME_DEFAULT } from './contexts.ts';
import { type Model, NO_NAMESPACE, type PodDraft, type Resource } from './model.ts';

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
  chart: { name: /^cert-manager$/, isVersioned: true },
};

/** A solver runs beside the Certificate. Undefined stands for the issuer's own namespace. */
function namespacesOf({ kind, name, around }: Resource): (string | undefined)[] {
  const users = (kind === 'ClusterIssuer' ? around.all(`${GROUP}/Certificate`) : []).filter(({ manifest }) => {
    const reference = objectAt(manifest.value, 'spec', 'issuerRef');
    return reference.kind === kind && reference.name === name;
  });
  return users.length > 0 ? sortedUnique(users.map(({ namespace }) => namespace)) : [undefined];
}

function pods(resource: Resource): PodDraft[] {
  const { kind, spec, settings } = resource;
  return matching(spec, 'acme.solvers.*.http01.*').flatMap(({ field: solver }) => {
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
    return namespacesOf(resource).map(
      (namespace): PodDraft => ({
        pod,
        through: 'Pod',
        name: 'cm-acme-http-solver',
        namespace,
        anchor: solver,
        doubts: [kind === 'ClusterIssuer' && !namespace && NO_NAMESPACE],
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
    containing: /kind["']?\s*:\s*["']?ClusterIssuer\b/,
  })),
  pods,
};
