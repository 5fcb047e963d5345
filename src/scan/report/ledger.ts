// Decides the one state that each file in scope, and each object that could make pods, ends in.

import { compareText, unique, uniqueBy } from '../../base/collections.ts';
import type { SetAsideCode } from '../../base/reasons.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Ledger, LedgerFile, LedgerObject } from '../../report/report.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { isInScope } from '../../sources/scope.ts';
import type { FileUse } from '../../sources/source.ts';
import { isUnder } from '../../tree/paths.ts';
import { idOf } from '../../workloads/pod-source.ts';
import { plainlyMakesPods } from '../../workloads/shapes.ts';
import type { ClusterScan } from '../admit/admit.ts';

/** A weak state gives way to any other unit's reading of the file. */
type UnitsView = LedgerFile & { isWeak?: boolean };
type PlacedObject = LedgerObject & { namespace?: string; group?: string };

const RANK: Record<LedgerFile['state'], number> = { 'set-aside': 0, read: 1, judged: 2, unchecked: 3 };

/** What one unit makes of the files that it reads. */
function* statesFrom(unit: RenderedUnit, hasPods: boolean): Iterable<UnitsView> {
  const { id, output, type } = unit;
  const { objects, problems, setAside } = output;
  const [problem] = problems;
  const own = unit.parent ? undefined : unit.place().file;
  const isEmpty = objects.length === 0 && (type === 'manifest' || setAside.length > 0);
  for (const file of new Set([...output.inputs, ...output.claims])) {
    // Another unit may well have rendered a file that a failed one only reads.
    if (problem) yield { file, state: 'unchecked', code: problem.code, unit: id, isWeak: file !== own };
    else if (file === own && isEmpty) yield { file, state: 'set-aside', code: setAside[0]?.code ?? 'no-workload' };
    else yield { file, state: file === own && hasPods ? 'judged' : 'read', unit: id };
  }
  for (const { file, code } of problems) yield { file, state: 'unchecked', code, unit: id };
}

function fileStates({ all, units, reviews }: ClusterScan, paths: readonly string[]): UnitsView[] {
  const judged = new Set(units.flatMap(({ chain }) => chain.map(({ id }) => id)));
  const isUnchanged = (unit: RenderedUnit): boolean => !judged.has(unit.id) && isInScope(unit, paths);
  const inhabited = new Set(reviews.map(({ unit }) => unit));
  // A root that its own release deploys again is not among the units, and has been read all the same.
  return unique(all.flatMap(({ chain }) => chain)).flatMap((unit): UnitsView[] =>
    isUnchanged(unit)
      ? unique([...unit.output.inputs, ...unit.output.claims]).map((file) => ({
          file,
          state: 'set-aside',
          code: 'unchanged',
        }))
      : [...statesFrom(unit, inhabited.has(unit))],
  );
}

/** For a file that no unit of any cluster reads. */
function unreadState(file: string, use: FileUse | undefined, head: readonly ClusterScan[]): LedgerFile {
  const unit = head.map(({ claimed }) => claimed.get(file)).find(Boolean);
  const isReceived = head.some(({ target }) => target.receives(file));
  if (use?.code === 'alias' || (unit && isReceived)) return { file, state: 'read', unit };
  const code = use && use.code !== 'part-of-unit' ? use.code : isReceived && !unit ? 'unread' : 'other-cluster';
  return { file, state: 'set-aside', code };
}

export function ledgerFiles(head: readonly ClusterScan[], paths: readonly string[]): LedgerFile[] {
  const best = new Map<string, { entry: LedgerFile; rank: number }>();
  for (const { isWeak, ...entry } of head.flatMap((scan) => fileStates(scan, paths))) {
    const rank = isWeak ? RANK['set-aside'] + 0.5 : RANK[entry.state];
    if (rank > (best.get(entry.file)?.rank ?? -1)) best.set(entry.file, { entry, rank });
  }
  return [...(head[0]?.discovery.files ?? [])]
    .filter(([file]) => paths.some((path) => isUnder(file, path)))
    .map(([file, use]) => best.get(file)?.entry ?? unreadState(file, use, head))
    .sort((a, b) => compareText(a.file, b.file));
}

/** The objects of one cluster that could make pods and were not judged, or only in part, each with the namespace that it lands in. */
export function unjudgedObjects({
  units,
  reviews,
  unpredictable,
  admission,
  discovery: { kinds },
}: ClusterScan): PlacedObject[] {
  const judged = new Set(reviews.map(({ workload }) => workload.manifest));
  const isRecorded = (manifest: Manifest, namespace: string): boolean =>
    admission.state.runningOf(idOf({ manifest, namespace })).length > 0;
  return units.flatMap(({ id: unit, output, namespace, variant }): PlacedObject[] => {
    if (variant) return [];
    const entry = ({ kind, name }: Pick<Manifest, 'kind' | 'name'>, code: SetAsideCode): LedgerObject => ({
      kind,
      name,
      unit,
      state: 'set-aside',
      code,
    });
    return [
      ...output.setAside.flatMap(({ object, code }) => (object ? entry(object, code) : [])),
      ...output.objects.flatMap((object) => {
        const role = judged.has(object) || object.upgradeOf ? undefined : kinds.roleOf(object);
        const home = object.namespace ?? namespace;
        const isUnknown = kinds.roleOf(object) === undefined && plainlyMakesPods(object);
        const isUnseen = role === 'counted' || isUnknown || unpredictable.has(object);
        // Where its pods are recorded and have no template here, they are judged as they run.
        if (isUnseen && !judged.has(object) && isRecorded(object, home)) return [];
        const code = isUnseen ? 'operator-pods' : role === 'workload' ? 'no-pods' : undefined;
        return code ? { ...entry(object, code), namespace: home, group: object.group } : [];
      }),
    ];
  });
}

export function ledgerOf(head: readonly ClusterScan[], paths: readonly string[]): Ledger {
  const objects = head.flatMap(unjudgedObjects).map(({ namespace: _, group: __, ...object }) => object);
  return { files: ledgerFiles(head, paths), objects: uniqueBy(objects, (object) => JSON.stringify(object)) };
}
