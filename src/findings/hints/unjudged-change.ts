// Decides which changed lines set a pod security field and reach no judged pod.

import { remember, unique } from '../../base/collections.ts';
import { nodesIn, type Path } from '../../base/json.ts';
import { type Address, type Place, pinned } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { isCustomResource } from '../../workloads/shapes.ts';
import type { PendingFinding } from '../pending.ts';
import type { ClusterReview, PodReview } from '../review.ts';
import { type SecurityLine, securityLines } from './security-lines.ts';

export interface ChangedFile {
  file: string;
  before: string;
  after: string;
}

export interface JudgedChange {
  files: readonly ChangedFile[];
  isChanged(place: Place): boolean;
  clusters: readonly ClusterReview[];
  /** The lines that the report's findings name already. */
  reported: readonly Place[];
  /** The units that are newly unchecked, which says more than this hint. */
  unchecked: ReadonlySet<string>;
  /** Why a file that no unit reads is left out; undefined if that needs no warning. */
  whyUnread(file: string): string | undefined;
}

const MAX_RELATED = 5;
const POD_FIELD = /^(?:securityContext|host(?:Network|PID|IPC|Port|Path))$/;

function keyOf({ file, line }: Place): string {
  return `${file}:${line}`;
}

/** The lines that the change adds. One that only moved, or gained a comment, is none; nor are those of a renamed file. */
function addedLines({ files, isChanged }: JudgedChange): Map<string, SecurityLine[]> {
  const settingsOf = ({ file, before }: ChangedFile): string[] =>
    securityLines(file, before).map(({ setting }) => setting);
  const deleted = files.filter(({ after }) => after === '').flatMap(settingsOf);
  const take = (pool: string[], setting: string): boolean =>
    pool.includes(setting) && pool.splice(pool.indexOf(setting), 1).length > 0;
  return new Map(
    files.map((changed) => {
      const { file, after } = changed;
      const lines = securityLines(file, after);
      const pool = lines.length > 0 ? settingsOf(changed) : [];
      for (const { line, setting } of lines) if (!isChanged({ file, line })) take(pool, setting);
      return [
        file,
        lines.filter(
          ({ line, setting }) => isChanged({ file, line }) && !take(pool, setting) && !take(deleted, setting),
        ),
      ];
    }),
  );
}

/** The lines behind the security fields of a pod; undefined if they cannot be traced exactly. */
function linesBehind({ request }: PodReview): Place[] | undefined {
  const traces = nodesIn(request.pod.spec, ['spec']).flatMap(([path]) =>
    path.some((key) => POD_FIELD.test(`${key}`)) ? request.origin.locate(path) : [],
  );
  return traces.some(({ approximate }) => approximate)
    ? undefined
    : traces.flatMap((trace) => [trace, ...trace.related]);
}

/** Those of a file's lines that reach no pod of the units that read it. */
function unreached(
  file: string,
  lines: SecurityLine[],
  reviews: readonly PodReview[],
  behind: Map<PodReview, Place[] | undefined>,
): SecurityLine[] {
  let left = lines.filter(({ isEmpty }) => !isEmpty);
  for (const review of reviews) {
    if (left.length === 0) break;
    const places = remember(behind, review, () => linesBehind(review));
    left = left.filter(
      ({ line, span }) => places && !places.some((one) => one.file === file && Math.abs(one.line - line) <= span),
    );
  }
  return left;
}

/** The custom resource that a line is printed into. */
function receiverOf(units: readonly RenderedUnit[], file: string, { line, field }: SecurityLine): Manifest | undefined {
  const isFromLine = ({ origin }: Manifest, path: Path): boolean => {
    if (path.at(-1) !== field && !path.slice(0, -1).includes('capabilities')) return false;
    const trace = origin.locate(path);
    return [trace, ...trace.related].some((one) => one.file === file && one.line === line);
  };
  return units
    .flatMap(({ type, output }) => (type === 'manifest' ? [] : output.objects.filter(isCustomResource)))
    .find((object) => nodesIn(object.value).some(([path]) => isFromLine(object, path)));
}

function whyUnreached(units: readonly RenderedUnit[], file: string, line: SecurityLine): string {
  const receiver = receiverOf(units, file, line);
  if (receiver)
    return `it is printed into ${receiver.kind} "${receiver.name}", and podgate does not know which pod gets it. If that custom resource holds a pod template, declare its kind under workloads in .podgate.yaml`;
  const broken = units.find(({ output }) => output.problems.length > 0);
  if (broken) return `it may be meant for ${broken.id}, which is unchecked`;
  const names = listed(unique(units.map(({ definition, family }) => family ?? definition.id)), 2);
  if (units.every(({ type }) => type === 'chart'))
    return `no render of ${names} prints it: it is switched off or overridden. A values file under ci/, or under charts in .podgate.yaml, can switch it on`;
  return `it reaches no pod that podgate sees in ${names}. If a custom resource makes the pod, declare its kind under workloads in .podgate.yaml`;
}

export function unjudgedChanges(change: JudgedChange): PendingFinding[] {
  const reported = new Set(change.reported.map(keyOf));
  const behind = new Map<PodReview, Place[] | undefined>();
  return [...addedLines(change)].flatMap(([file, added]): PendingFinding[] => {
    const untold = added.filter(({ line }) => !reported.has(keyOf({ file, line })));
    if (untold.length === 0) return [];
    const reads = ({ chain }: RenderedUnit): boolean => chain.some(({ output }) => output.inputs.has(file));
    const readers = change.clusters.flatMap(({ units }) => units.filter(reads));
    if (readers.some(({ id }) => change.unchecked.has(id))) return [];
    // An operator's pod may take a field from another unit's object.
    const reviews = change.clusters.flatMap((cluster) =>
      cluster.reviews.filter(({ unit, request }) => request.model || reads(unit)),
    );
    const holdsObjects = readers.some(({ type, output }) => type !== 'manifest' || output.objects.length > 0);
    const [first, ...others] = holdsObjects ? unreached(file, untold, reviews, behind) : untold;
    const why = first && (holdsObjects ? whyUnreached(readers, file, first) : change.whyUnread(file));
    if (!first || !why) return [];
    const addressOfLine = (line: number): Address => ({
      origin: pinned(() => ({ file, line, related: [] })),
      path: [],
    });
    return [
      {
        rule: 'hint/unjudged-change',
        severity: 'warning',
        unit: '',
        cluster: '',
        value: `${file}\0${first.field}`,
        message: `this change sets ${first.field}, and no judged pod has it, since ${why}`,
        at: addressOfLine(first.line),
        related: others
          .slice(0, MAX_RELATED)
          .map(({ line, field }) => ({ address: addressOfLine(line), note: `it also sets ${field}, on line ${line}` })),
      },
    ];
  });
}
