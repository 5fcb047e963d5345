import { stream } from './objects.ts';

const ADMISSION = 'admissionregistration.k8s.io/v1';

export const resourceRules = (...resources) => [
  { apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources },
];

/** A ValidatingAdmissionPolicy and its binding. */
export function vapObjects(expression, { name = 'own', on = 'pods', spec = {}, binding = {} } = {}) {
  const matchConstraints = { resourceRules: resourceRules(...[on].flat()) };
  const type = { apiVersion: ADMISSION, metadata: { name } };
  return [
    { ...type, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints, validations: [{ expression }], ...spec } },
    {
      ...type,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

export const vap = (expression, options = {}) => stream(...vapObjects(expression, options));

export const matching = (resources = {}) => ({ any: [{ resources: { kinds: ['Pod'], ...resources } }] });

/** A Kyverno ClusterPolicy with one enforced rule for pods. */
export function clusterPolicy(rule, { name = 'own', spec = {} } = {}) {
  const rules = [{ name: 'main', match: matching(), ...rule }];
  return stream({
    apiVersion: 'kyverno.io/v1',
    kind: 'ClusterPolicy',
    metadata: { name },
    spec: { validationFailureAction: 'Enforce', rules, ...spec },
  });
}

export const OWN_REGISTRY = {
  validate: { message: 'Use our registry.', pattern: { spec: { containers: [{ image: 'registry.example/*' }] } } },
};

export function policyException(names) {
  const exceptions = [{ policyName: 'own', ruleNames: ['main', 'autogen-main'] }];
  const spec = { exceptions, match: matching({ kinds: ['Pod', 'Deployment'], names }) };
  return stream({ apiVersion: 'kyverno.io/v2', kind: 'PolicyException', metadata: { name: 'legacy' }, spec });
}
