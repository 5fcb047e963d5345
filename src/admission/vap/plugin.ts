// ValidatingAdmissionPolicy.

import { inContainer } from '../examples.ts';
import type { AdmissionPlugin } from '../plugin.ts';
import { isAmong, VAP_BINDING_KIND, VAP_KIND } from '../policy-engines/kinds.ts';
import type { Rule, Scene } from '../rule.ts';

/** The first version that serves it by default. */
const FIRST_MINOR = 30;

const TYPE = { apiVersion: `${VAP_KIND.group}/v1`, metadata: { name: 'policy' } };
const PODS = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };
const READ_ONLY = 'object.spec.containers.all(c, c.securityContext.readOnlyRootFilesystem)';
const SCENE: Scene = {
  objects: [
    {
      ...TYPE,
      kind: VAP_KIND.kind,
      spec: { matchConstraints: { resourceRules: [PODS] }, validations: [{ expression: READ_ONLY }] },
    },
    { ...TYPE, kind: VAP_BINDING_KIND.kind, spec: { policyName: TYPE.metadata.name, validationActions: ['Deny'] } },
  ],
};

const RULE: Rule = {
  id: 'vap/POLICY',
  summary: 'A workload and its pods must satisfy each ValidatingAdmissionPolicy that is bound to them.',
  remedy: "Change what the policy's message names.",
  versions: `From 1.${FIRST_MINOR}. Deny is an error; Warn, Audit and what cannot be evaluated are warnings.`,
  example: {
    failing: inContainer({ readOnlyRootFilesystem: false }),
    passing: inContainer({ readOnlyRootFilesystem: true }),
    scenes: { failing: SCENE, passing: SCENE },
  },
};

export const VAP_PLUGINS: readonly AdmissionPlugin[] = [
  {
    id: 'ValidatingAdmissionPolicy',
    phase: 'validate',
    engine: {
      name: 'vap',
      canRun: ({ server }) => server.minor >= FIRST_MINOR,
      isDefault: (_, definitions) => definitions.some(({ manifest }) => isAmong([VAP_KIND], manifest)),
    },
    kinds: [VAP_KIND, VAP_BINDING_KIND],
    rules: [RULE],
    // The CEL library is loaded only for a repository that has policies.
    run: async (requests) => requests.map((await import('./judge.ts')).judge),
  },
];
