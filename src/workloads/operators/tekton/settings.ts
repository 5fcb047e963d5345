// The keys of Tekton's ConfigMaps that reach a pod. Follows Tekton Pipelines 1.15: pkg/apis/config/{feature_flags,default}.go.

import { type Addon, configMap, onlySet, type Shown } from '../../addons/addon.ts';
import { embedded } from '../../fields/embedded.ts';
import type { Field } from '../../fields/field.ts';
import { RESTRICTED_POD } from '../contexts.ts';
import { lookedUp } from '../model.ts';

const FLAGS = [
  'set-security-context',
  'set-security-context-read-only-root-filesystem',
  'enable-kubernetes-sidecar',
  'results-from',
  'coschedule',
];

/** Other programs have ConfigMaps of these names too. */
function isTektons(object: Field, namespace: string, keys: string[]): boolean {
  const isLabelled = object.at('metadata', 'labels', 'app.kubernetes.io/part-of').text === 'tekton-pipelines';
  return (
    isLabelled || /tekton|^openshift-pipelines$/.test(namespace) || keys.some((key) => object.at('data', key).isSet)
  );
}

function defaultsIn(data: Field): Shown {
  return { ...data.pick('default-service-account'), 'default-pod-template': embedded(data.at('default-pod-template')) };
}

function readConfigMap(object: Field, name: string, namespace: string): Shown | undefined {
  const data = object.at('data');
  if (name === 'feature-flags' && isTektons(object, namespace, FLAGS)) return data.pick(...FLAGS);
  const isDefaults =
    name === 'config-defaults' && isTektons(object, namespace, ['default-pod-template', 'default-service-account']);
  return isDefaults ? defaultsIn(data) : undefined;
}

/** Tekton's operator has defaults of its own, so only what is written counts. */
function readOperatorConfig(object: Field): Shown {
  const pipeline = object.at('spec', 'pipeline');
  return onlySet({ ...pipeline.pick(...FLAGS), ...defaultsIn(pipeline) });
}

export const TEKTON: Addon = {
  name: 'tekton',
  title: 'Tekton',
  version: '1.15',
  home: { namespace: 'tekton-pipelines', serviceAccount: 'tekton-pipelines-controller' },
  image: /tektoncd\/pipeline\/(?:cmd\/)?controller\b/,
  settings: {
    'set-security-context': {
      type: 'boolean',
      about: "set-security-context in Tekton's feature-flags",
      fallback: false,
      others: [true],
    },
    'set-security-context-read-only-root-filesystem': {
      type: 'boolean',
      about: "set-security-context-read-only-root-filesystem in Tekton's feature-flags",
      fallback: false,
    },
    'enable-kubernetes-sidecar': {
      type: 'boolean',
      about: "enable-kubernetes-sidecar in Tekton's feature-flags",
      fallback: false,
    },
    'results-from': {
      type: 'string',
      about: "results-from in Tekton's feature-flags",
      fallback: 'termination-message',
    },
    coschedule: { type: 'string', about: "coschedule in Tekton's feature-flags", fallback: 'workspaces' },
    'default-service-account': {
      type: 'string',
      about: "default-service-account in Tekton's config-defaults",
      fallback: null,
    },
    'default-pod-template': {
      type: 'map',
      about: "default-pod-template in Tekton's config-defaults",
      fallback: null,
      others: [{ securityContext: RESTRICTED_POD }],
    },
  },
  objects: [
    { kind: configMap(/name["']?:\s*["']?(?:feature-flags|config-defaults)\b/), read: readConfigMap },
    ...lookedUp('operator.tekton.dev', 'TektonConfig').map((kind) => ({ kind, read: readOperatorConfig })),
  ],
};
