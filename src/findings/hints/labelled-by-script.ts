// Decides what a namespace would refuse once a hook or script of the same unit has labelled it.

import type { Violation } from '../../admission/violation.ts';
import { flatMapAsync, groupBy } from '../../base/collections.ts';
import { at, listAt, objectAt, stringsAt } from '../../base/json.ts';
import { type Address, pinned } from '../../base/origin.ts';
import { isLevel, type Level, strictness } from '../../cluster/levels.ts';
import { NAMESPACE_NAME } from '../../config/flags.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { CONTAINER_LISTS } from '../../kube/pod.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import type { PendingFinding } from '../pending.ts';
import { addressInPod, type ClusterReview, type PodReview } from '../review.ts';
import { violationFinding } from '../verdicts.ts';
import { underLevel, WhatIf } from '../what-if.ts';

const ENFORCING = /pod-security\.kubernetes\.io\/enforce\\*["']?\s*[=:]\s*\\*["']?(baseline|restricted)\b/;
const COMMAND = /\b(?:label|patch)\s+(?:--?[\w=-]+\s+)*(?:ns|namespaces?)[\s/]+(?:--?[\w=-]+\s+)*["']?([^\s"']+)/;
const SCRIPT = /\.(?:sh|bash)$/;

/** A ConfigMap that holds such a script. */
export const SCRIPT_KINDS: RegisteredKind[] = [
  { group: '', kind: 'ConfigMap', role: 'script', containing: /pod-security\.kubernetes\.io\/enforce=/ },
];

interface Labelling {
  namespace: string;
  level: Level;
  address: Address;
}

/** @param fallback the namespace that a variable in the command is taken to name. */
function labellingsIn(script: string, fallback: string, addressOf: (line: number) => Address): Labelling[] {
  if (!script.includes('pod-security')) return [];
  const lines = script.split('\n');
  return lines.flatMap((line, index) => {
    const level = ENFORCING.exec(line)?.[1];
    if (!isLevel(level) || /^\s*#/.test(line)) return [];
    let first = index;
    while (lines[first - 1]?.trimEnd().endsWith('\\')) first--;
    const name = COMMAND.exec(
      lines
        .slice(first, index + 1)
        .join(' ')
        .replaceAll('\\ ', ' '),
    )?.[1];
    return name
      ? [{ namespace: NAMESPACE_NAME.test(name) ? name : fallback, level, address: addressOf(index + 1) }]
      : [];
  });
}

function inContainers(review: PodReview): Labelling[] {
  const { pod } = review.request;
  return CONTAINER_LISTS.flatMap((list) =>
    listAt(pod, 'spec', list).flatMap((container, index) => {
      if (!at(container, 'args') && !at(container, 'command')) return [];
      const words = (field: string): string[] => stringsAt(container, field);
      const field = words('args').some((word) => ENFORCING.test(word)) ? 'args' : 'command';
      const position = words(field).findIndex((word) => ENFORCING.test(word));
      if (position < 0) return [];
      const address = addressInPod(review, ['spec', list, index, field, position]);
      return labellingsIn([...words('command'), ...words('args')].join(' '), review.workload.namespace, () => address);
    }),
  );
}

function inScripts({ output, namespace }: RenderedUnit, tree: Tree): Labelling[] {
  const mounted = output.objects.flatMap(({ kind, value, origin, namespace: own }) =>
    Object.entries(kind === 'ConfigMap' ? objectAt(value, 'data') : {}).flatMap(([key, text]) =>
      labellingsIn(`${text}`, own ?? namespace, () => ({ origin, path: ['data', key] })),
    ),
  );
  const files = [...output.inputs].flatMap((file) =>
    SCRIPT.test(file)
      ? labellingsIn(peekText(tree, file), namespace, (line) => ({
          origin: pinned(() => ({ file, line, related: [] })),
          path: [],
        }))
      : [],
  );
  return [...mounted, ...files];
}

export function labelledByScript(reviewed: ClusterReview): Promise<PendingFinding[]> {
  const whatIf = new WhatIf(reviewed);
  return flatMapAsync(
    groupBy(reviewed.reviews, ({ unit }) => unit),
    ([unit, reviews]) => {
      const labellings = [...reviews.flatMap(inContainers), ...inScripts(unit, reviewed.tree)];
      return flatMapAsync(labellings.length > 0 ? reviews : [], async (review) => {
        const { verdict, workload } = review;
        const labelling = labellings.find(({ namespace }) => namespace === workload.namespace);
        if (
          !labelling ||
          !verdict.admitted ||
          strictness(labelling.level) <= strictness(verdict.context.psa.enforce.level)
        )
          return [];
        const note = `this labels namespace "${workload.namespace}" ${labelling.level}`;
        const isTold = ({ rule, path }: Violation): boolean =>
          verdict.violations.some(
            (one) => one.severity === 'warning' && one.rule === rule && one.path.join() === path.join(),
          );
        return (await underLevel(whatIf, review, labelling.level)).violations
          .filter((one) => one.severity === 'error' && !isTold(one))
          .map((violation) =>
            violationFinding(review, {
              ...violation,
              severity: 'warning',
              allowed: `${violation.allowed}, once the repository's own script has labelled the namespace`,
              causes: [{ address: labelling.address, note }],
            }),
          );
      });
    },
  );
}
