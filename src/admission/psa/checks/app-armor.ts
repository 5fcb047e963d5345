// Refuses AppArmor profiles other than the runtime's and the node's own.

import { plural } from '../../../base/words.ts';
import { describeHolder, holdersOf, type Pod } from '../../../kube/pod.ts';
import { APPARMOR_PREFIX, annotationPath } from '../../../kube/profiles.ts';
import { inContainer } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, type CheckViolation, failure, inContext, quoted, valuesOf, who } from '../check.ts';

const ALLOWED = 'allows only the runtime default or a localhost profile';

function badFields(pod: Pod): CheckViolation[] {
  return holdersOf(pod).flatMap((holder) => {
    const profile = holder.context.appArmorProfile;
    if (!profile || profile.type === 'RuntimeDefault' || profile.type === 'Localhost') return [];
    const value = profile.type ?? '';
    const remedy = removing([...holder.contextPath, 'appArmorProfile'], annotationPath(APPARMOR_PREFIX + holder.name));
    const found = `${describeHolder(holder)} has AppArmor profile ${value}`;
    return [{ ...inContext(holder, 'appArmorProfile', 'type'), value, found, allowed: ALLOWED, remedy }];
  });
}

function badAnnotations(pod: Pod): CheckViolation[] {
  return Object.entries(pod.metadata.annotations).flatMap(([key, value]) => {
    if (
      !key.startsWith(APPARMOR_PREFIX) ||
      value === '' ||
      value === 'runtime/default' ||
      value.startsWith('localhost/')
    )
      return [];
    const path = annotationPath(key);
    const container = key.slice(APPARMOR_PREFIX.length);
    const found = `container "${container}" has AppArmor profile ${value}`;
    return [{ path, container, value: `${key}="${value}"`, found, allowed: ALLOWED, remedy: removing(path) }];
  });
}

export const appArmorProfile: Check = {
  id: 'psa/appArmorProfile',
  level: 'baseline',
  since: 0,
  summary: 'AppArmor must not be switched off.',
  remedy: 'Remove the profile, or use RuntimeDefault or Localhost.',
  versions: 'Annotations on every server; the appArmorProfile field from 1.30.',
  example: {
    failing: inContainer({ appArmorProfile: { type: 'Unconfined' } }),
    passing: inContainer({ appArmorProfile: { type: 'RuntimeDefault' } }),
  },
  run(pod, { server }) {
    const fields = badFields(pod);
    const annotations = badAnnotations(pod);
    const values = [...valuesOf(fields), ...valuesOf(annotations)];
    return failure([...fields, ...annotations], `forbidden AppArmor ${plural(values.length, 'profile')}`, () => {
      if (server < 30) return values.join(', ');
      const setters = [who(fields), annotations.length > 0 ? plural(annotations.length, 'annotation') : ''];
      return `${setters.filter(Boolean).join(' and ')} must not set AppArmor profile type to ${quoted(values)}`;
    });
  },
};
