// The keys of Argo's workflow-controller-configmap that reach a pod. Follows Argo Workflows 4.1: config/{config,controller}.go.

import { type Addon, configMap, type Shown } from '../../addons/addon.ts';
import { embedded } from '../../fields/embedded.ts';
import type { Field } from '../../fields/field.ts';
import { RESTRICTED, RESTRICTED_POD } from '../contexts.ts';

/** Either one key `config` holds everything, or each key holds its own YAML. */
function readConfigMap(object: Field, name: string): Shown | undefined {
  if (!name.endsWith('workflow-controller-configmap')) return undefined;
  const data = object.at('data');
  const key = (own: string): Field | undefined =>
    data.at('config').isSet ? embedded(data.at('config'))?.at(own) : embedded(data.at(own));
  return {
    executor: key('executor')?.at('securityContext'),
    mainContainer: key('mainContainer')?.at('securityContext'),
    workflowDefaults: key('workflowDefaults')?.at('spec'),
    containerRuntimeExecutor: key('containerRuntimeExecutor'),
    initlessPod: key('initlessPod')?.at('enabled'),
  };
}

export const ARGO_WORKFLOWS: Addon = {
  name: 'argo-workflows',
  title: 'Argo Workflows',
  version: '4.1',
  home: { namespace: 'argo', serviceAccount: 'argo' },
  image: /[/"' ]workflow-controller[:@]/,
  settings: {
    executor: {
      type: 'map',
      about: "executor.securityContext in Argo's workflow-controller-configmap",
      fallback: null,
      others: [RESTRICTED],
    },
    mainContainer: {
      type: 'map',
      about: "mainContainer.securityContext in Argo's workflow-controller-configmap",
      fallback: null,
      others: [RESTRICTED],
    },
    workflowDefaults: {
      type: 'map',
      about: "workflowDefaults.spec in Argo's workflow-controller-configmap",
      fallback: null,
      others: [{ securityContext: RESTRICTED_POD }],
    },
    containerRuntimeExecutor: {
      type: 'string',
      about: "containerRuntimeExecutor in Argo's workflow-controller-configmap",
      fallback: null,
    },
    initlessPod: {
      type: 'boolean',
      about: "initlessPod.enabled in Argo's workflow-controller-configmap",
      fallback: false,
    },
  },
  objects: [{ kind: configMap(/workflow-controller/), read: readConfigMap }],
  chart: {
    name: /^argo-workflows$/,
    read: (values) => ({
      executor: values.at('executor', 'securityContext'),
      mainContainer: values.at('mainContainer', 'securityContext'),
      workflowDefaults: values.at('controller', 'workflowDefaults', 'spec'),
    }),
  },
};
