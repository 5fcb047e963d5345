// Kyverno, through its CLI: its mutating webhook and its validating one.

import { inContainer } from '../examples.ts';
import type { AdmissionPlugin, EngineSwitch } from '../plugin.ts';
import {
  isAmong,
  KYVERNO_CONFIG_KIND,
  KYVERNO_EXCEPTION_KINDS,
  KYVERNO_POLICY_KINDS,
} from '../policy-engines/kinds.ts';
import type { Rule, Scene } from '../rule.ts';

const KINDS = [...KYVERNO_POLICY_KINDS, ...KYVERNO_EXCEPTION_KINDS, KYVERNO_CONFIG_KIND];

/** It is on without the CLI too, to name the mutations that could prevent a refusal. */
const ENGINE: EngineSwitch = {
  name: 'kyverno',
  isDefault: (_, definitions) => definitions.some(({ manifest }) => isAmong(KYVERNO_POLICY_KINDS, manifest)),
};

const READ_ONLY = {
  name: 'read-only',
  match: { any: [{ resources: { kinds: ['Pod'] } }] },
  validate: {
    failureAction: 'Enforce',
    pattern: { spec: { containers: [{ securityContext: { readOnlyRootFilesystem: true } }] } },
  },
};
const SCENE: Scene = {
  objects: [
    { apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', metadata: { name: 'policy' }, spec: { rules: [READ_ONLY] } },
  ],
};

const RULE: Rule = {
  id: 'kyverno/POLICY',
  summary: 'A workload and its pods must satisfy each Kyverno policy that matches them.',
  remedy: "Change what the policy's message names, or add a PolicyException.",
  versions: "With Kyverno's CLI on PATH. Enforce is an error; Audit and what cannot be evaluated are warnings.",
  example: {
    failing: inContainer({ readOnlyRootFilesystem: false }),
    passing: inContainer({ readOnlyRootFilesystem: true }),
    scenes: { failing: SCENE, passing: SCENE },
  },
};

export const KYVERNO_PLUGINS: readonly AdmissionPlugin[] = [
  {
    id: 'Kyverno mutation',
    phase: 'rewrite',
    engine: ENGINE,
    kinds: [],
    rules: [],
    run: async (requests) => Promise.all(requests.map((await import('./mutate.ts')).mutate)),
  },
  {
    id: 'Kyverno',
    phase: 'validate',
    engine: ENGINE,
    kinds: KINDS,
    rules: [RULE],
    run: async (requests) => Promise.all(requests.map((await import('./validate.ts')).validate)),
  },
];
