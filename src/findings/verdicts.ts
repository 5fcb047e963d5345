import { INVALID } from '../admission/chain.ts';
import type { Path } from '../base/json.ts';
import type { Address } from '../base/origin.ts';
import { addressOf } from '../cluster/definitions.ts';
import { isHelmTest } from '../kube/workload.ts';
import type { Draft, Judged } from './draft.ts';

/** Where a path of the pod template is in its workload. */
export function inTemplate({ workload: { manifest, type } }: Judged, path: Path): Address {
  return { origin: manifest.origin, path: [...type.template, ...path] };
}

export function aboutWorkload(judged: Judged): Pick<Draft, 'unit' | 'cluster' | 'judged'> {
  return { judged, unit: judged.deployed.id, cluster: judged.ruling.context.cluster.name };
}

export function verdictDrafts(judged: Judged): Draft[] {
  const { violations, context } = judged.ruling;
  const { definition, namespace } = context;
  if (violations.length === 0 && namespace.fieldErrors.length === 0) return [];
  const about = aboutWorkload(judged);
  const isTest = isHelmTest(judged.workload.manifest);
  const own = violations.map((violation): Draft => {
    const { rule, severity, message, value, container, path, causes = [] } = violation;
    const related = causes.map((cause) => ({
      note: cause.note,
      address: 'address' in cause ? cause.address : inTemplate(judged, cause.path),
    }));
    // A refused test pod breaks `helm test`, and nothing that runs.
    const softened =
      isTest && severity === 'error'
        ? ({ severity: 'warning', message: `${message} (only helm test creates this pod)` } as const)
        : { severity, message };
    return { ...about, rule, ...softened, value, container, violation, at: inTemplate(judged, path), related };
  });
  const inherited = namespace.fieldErrors.flatMap(({ path, message }): Draft[] => {
    const at = addressOf(definition, path);
    const text = `${message}; the API refuses the Namespace, so nothing is deployed into it`;
    return at ? [{ ...about, rule: INVALID, severity: 'error', message: text, value: message, at, related: [] }] : [];
  });
  return [...inherited, ...own];
}
