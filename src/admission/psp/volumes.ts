// Holds volumes against a PSP.

import { stringAt } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import { type Psp, pspVolumeName } from '../../cluster/psp.ts';
import { containersOf, type Pod, type Volume, volumeType } from '../../kube/pod.ts';
import { appending, invalid, type PolicyViolation } from '../shared/policy-violation.ts';
import { checkFlexDriver, checkVolumeType, isTokenLike, volumeViolation } from '../shared/volumes.ts';
import { setting } from '../violation.ts';

function hasPrefix(path: string, prefix: string): boolean {
  const whole = path.replace(/\/$/, '');
  const start = prefix.replace(/\/$/, '');
  return whole === start || whole.startsWith(`${start}/`);
}

function writableMounts(pod: Pod, { name, hostPath }: Volume): PolicyViolation[] {
  return containersOf(pod).flatMap((ref) =>
    (ref.container.volumeMounts ?? []).flatMap((mount, index) => {
      if (mount.name !== name || mount.readOnly) return [];
      const path = [...ref.path, 'volumeMounts', index, 'readOnly'];
      return {
        field: 'allowedHostPaths',
        path,
        container: ref.name,
        value: `writable ${mount.mountPath}`,
        error: invalid(`spec.${ref.list}[${ref.index}].volumeMounts[${index}].readOnly`, false, 'must be read-only'),
        found: `container "${ref.name}" mounts host path ${hostPath?.path} writable`,
        allowed: 'allows it only with readOnly: true',
        remedy: setting(path, true),
      };
    }),
  );
}

function checkHostPath(pod: Pod, volume: Volume, index: number, psp: Psp): PolicyViolation[] {
  const path = volume.hostPath?.path ?? '';
  const entries = psp.allowedHostPaths;
  if (!volume.hostPath || entries.length === 0) return [];
  const matching = entries.filter(({ prefix }) => hasPrefix(path, prefix));
  const widen = appending(psp, ['allowedHostPaths'], { pathPrefix: path });
  if (matching.length > 0)
    return matching.every(({ readOnly }) => readOnly)
      ? writableMounts(pod, volume).map((violation) => ({ ...violation, widen }))
      : [];
  return [
    {
      ...volumeViolation(pod, index, 'hostPath', 'path'),
      field: 'allowedHostPaths',
      value: path,
      error: invalid(`spec.volumes[${index}].hostPath.pathPrefix`, path, 'is not allowed to be used'),
      found: `volume "${volume.name}" mounts host path ${path}`,
      allowed: `allows only paths under ${listed(entries.map(({ prefix }) => prefix))}`,
      widen,
    },
  ];
}

function checkCsiDriver(pod: Pod, { csi, name }: Volume, index: number, psp: Psp): PolicyViolation[] {
  const driver = csi?.driver ?? '';
  const drivers = psp.allowedCSIDrivers;
  if (!csi || drivers.length === 0 || drivers.includes(driver)) return [];
  return [
    {
      ...volumeViolation(pod, index, 'csi', 'driver'),
      field: 'allowedCSIDrivers',
      value: driver,
      error: invalid(`spec.volumes[${index}].csi.driver`, driver, 'Inline CSI driver is not allowed to be used'),
      found: `volume "${name}" uses CSI driver ${driver}`,
      allowed: `allows only ${listed(drivers)}`,
      widen: appending(psp, ['allowedCSIDrivers'], { name: driver }),
    },
  ];
}

export function checkVolumes(pod: Pod, psp: Psp): PolicyViolation[] {
  return (pod.spec.volumes ?? []).flatMap((volume, index) => {
    const tokenLike = isTokenLike(volume, (configMap) => stringAt(configMap, 'name') === 'kube-root-ca.crt');
    const wrongType = checkVolumeType(pod, index, psp, pspVolumeName(volumeType(volume)), tokenLike);
    if (wrongType.length > 0) return wrongType;
    return [
      ...checkHostPath(pod, volume, index, psp),
      ...checkFlexDriver(pod, index, psp, 'spec'),
      ...checkCsiDriver(pod, volume, index, psp),
    ];
  });
}
