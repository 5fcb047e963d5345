// Tells the values by which a chart is told its platform.

import type { Path } from '../../base/json.ts';

/** Whether a key says that the chart is installed on OpenShift. */
export function isPlatformSwitch({ path }: { path: Path }): boolean {
  return path.slice(-2).some((name) => /openshift|^(?:is)?(?:ocp|okd)$/i.test(`${name}`));
}
