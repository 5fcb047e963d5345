// The checks of volumes that PSP and SCC share.

import { at, type Json, listAt, type Path, stringAt } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import type { Constraints } from '../../cluster/constraints.ts';
import { type Pod, type Volume, volumeType } from '../../kube/pod.ts';
import { removingVolume, setting } from '../violation.ts';
import { allowing, appending, invalid, type PolicyViolation } from './policy-violation.ts';

/** Whether a projected volume holds only what the automatic token volume holds. `isRootCa` judges a ConfigMap source. */
export function isTokenLike(volume: Volume, isRootCa: (configMap: Json) => boolean): boolean {
  const isNamespaceFile = (item: Json): boolean =>
    stringAt(item, 'path') === 'namespace' && stringAt(item, 'fieldRef', 'fieldPath') === 'metadata.namespace';
  return (volume.projected?.sources ?? []).every((source) => {
    const token = at(source, 'serviceAccountToken');
    const configMap = at(source, 'configMap');
    if (token) return stringAt(token, 'path') === 'token' && !stringAt(token, 'audience');
    if (configMap) return isRootCa(configMap);
    return Boolean(at(source, 'downwardAPI')) && listAt(source, 'downwardAPI', 'items').every(isNamespaceFile);
  });
}

/** The parts of a violation that every refusal of one volume shares. */
export function volumeViolation(pod: Pod, index: number, ...field: Path): Pick<PolicyViolation, 'path' | 'remedy'> {
  return { path: ['spec', 'volumes', index, ...field], remedy: removingVolume(pod, index) };
}

/** @param type the policy's name for the volume's type. */
export function checkVolumeType(
  pod: Pod,
  index: number,
  policy: Constraints,
  type: string,
  tokenLike: boolean,
): PolicyViolation[] {
  const { volumes } = policy;
  const volume = pod.spec.volumes?.[index] ?? {};
  if (
    volumes.includes('*') ||
    volumes.includes(type) ||
    (type === 'projected' && tokenLike && volumes.includes('secret'))
  )
    return [];
  const isToken = volume.writtenAt === undefined && type === 'projected';
  const hostPath = volume.hostPath?.path;
  const subject = isToken ? 'the service account token volume' : `volume "${volume.name}"`;
  const plugin =
    policy.engine === 'scc' && type === 'hostPath' ? allowing(policy, 'allowHostDirVolumePlugin', true) : [];
  return [
    {
      ...volumeViolation(pod, index, volumeType(volume)),
      ...(isToken && { remedy: setting(['spec', 'automountServiceAccountToken'], false) }),
      field: 'volumes',
      value: `${volume.name} ${hostPath ?? type}`,
      error: invalid(`spec.volumes[${index}]`, type, `${type} volumes are not allowed to be used`),
      found: `${subject} is of type ${type}${hostPath ? ` (${hostPath})` : ''}`,
      allowed: volumes.length > 0 ? `allows only ${listed(volumes, 9)}` : 'allows no volumes',
      widen: [...appending(policy, ['volumes'], type), ...plugin],
    },
  ];
}

export function checkFlexDriver(pod: Pod, index: number, policy: Constraints, prefix: string): PolicyViolation[] {
  const { flexVolume, name } = pod.spec.volumes?.[index] ?? {};
  const driver = flexVolume?.driver ?? '';
  const drivers = policy.allowedFlexVolumes;
  if (!flexVolume || drivers.length === 0 || drivers.includes(driver)) return [];
  return [
    {
      ...volumeViolation(pod, index, 'flexVolume', 'driver'),
      field: 'allowedFlexVolumes',
      value: driver,
      error: invalid(`${prefix}.volumes[${index}].driver`, driver, 'Flexvolume driver is not allowed to be used'),
      found: `volume "${name}" uses flex driver ${driver}`,
      allowed: `allows only ${listed(drivers)}`,
      widen: appending(policy, ['allowedFlexVolumes'], { driver }),
    },
  ];
}
