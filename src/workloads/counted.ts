// The custom resources whose pods are only counted.

import { customKinds, kindsOf, type RegisteredKind } from '../kube/kinds.ts';

function unpredictable(group: string, ...names: string[]): RegisteredKind[] {
  return kindsOf('counted', group, ...names);
}

/** Custom resources whose operators build pods that no model predicts. */
export const COUNTED_KINDS: readonly RegisteredKind[] = [
  ...unpredictable('argoproj.io', 'ArgoCD', 'EventSource', 'Sensor'),
  ...unpredictable('operators.coreos.com', 'Subscription'),
  ...unpredictable('kubevirt.io', 'VirtualMachine'),
  ...unpredictable('build.openshift.io', 'BuildConfig'),
  ...unpredictable('helm.cattle.io', 'HelmChart'),
  ...customKinds('counted', 'trainer.kubeflow.org', 'TrainJob'),
];
