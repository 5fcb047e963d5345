// Decides, from the text of a chart's templates, which of them make pods and what their branches hold.

import { lazy, remember, unique } from '../../../base/collections.ts';
import type { Branch, Node, Operand, Pipeline } from '../../../gotemplate/syntax.ts';
import type { Key, Tag } from '../../../gotemplate/tag.ts';
import { type Library, programOf, type TemplateFile } from '../trace/library.ts';

/** The body of an `if`, `with` or `range`, or its `else`. */
export type Side = Node[];

export interface Holdings {
  /** A workload or a container. */
  container: boolean;
  volume: boolean;
  securityField: boolean;
}

function keyNamed(names: string): RegExp {
  return new RegExp(`(?:^|[\\s{,"'])(?:${names})["']?:`);
}

const CONTAINER = keyNamed('image');
const VOLUME = keyNamed(
  'hostPath|emptyDir|persistentVolumeClaim|volumeClaimTemplates|configMap|secret|projected|downwardAPI|ephemeral|csi|nfs|' +
    'iscsi|cephfs|rbd|fc|glusterfs|gitRepo|flexVolume|cinder|azure(?:Disk|File)|awsElasticBlockStore|gcePersistentDisk',
);
const SECURITY_FIELD = keyNamed(
  'securityContext|host(?:Network|PID|IPC|Users|Port|Process)|privileged|allowPrivilegeEscalation|capabilities|' +
    'runAs(?:User|Group|NonRoot)|fsGroup|supplementalGroups|sysctls|procMount|readOnlyRootFilesystem|' +
    'seccompProfile|appArmorProfile|seLinuxOptions|serviceAccountName|runtimeClassName',
);
const SECURITY_ITEM = /^\s*- ["']?(?:ALL|(?:SYS|NET|IPC|DAC|AUDIT|MAC)_[A-Z_]+)\b|(?:apparmor|seccomp)\.security\./m;
const COMPARISON = /\b(?:eq|ne) [$\w.]*\.Values\.([\w.]+) "([^"]+)"/g;
const COMPUTED_KIND = /^kind:[ \t"']*\0/m;

/** A document in which no kind is written, such as one that `tpl` prints. */
const COMPUTED_DOCUMENT = /^---\s*\0[\0\s]*(?:^---|(?![\s\S]))/m;

function namesIncludedBy({ commands }: Pipeline): string[] {
  const within = (operand: Operand): string[] => (operand.type === 'group' ? namesIncludedBy(operand.pipeline) : []);
  return commands.flatMap((command) => {
    const [head, name] = command;
    const isInclude = head.type === 'function' && head.name === 'include' && name?.type === 'constant';
    return [...(isInclude ? [String(name.value.data)] : []), ...command.flatMap(within)];
  });
}

function isBranch(node: Node): node is Branch {
  return 'body' in node;
}

export function sidesOf({ body, otherwise }: Branch): Side[] {
  return [body, otherwise];
}

function holdsAny({ container, volume, securityField }: Holdings): boolean {
  return container || volume || securityField;
}

/** Where a side starts. */
export function tagOfSide(branch: Branch, side: Side): Tag {
  const [first] = side;
  if (side === branch.body || !first) return branch.pipeline.tag;
  return ('pipeline' in first ? first.pipeline.tag : 'pieces' in first && first.pieces[0]?.tag) || branch.pipeline.tag;
}

export class BranchIndex {
  private readonly ownTexts = new WeakMap<Side, string>();
  private readonly holdings = new WeakMap<Side, Holdings>();
  private readonly workload: RegExp;
  private readonly comparisons = lazy(() =>
    [...this.library.files.values()].flatMap(({ blob }) => [...blob.text.matchAll(COMPARISON)]),
  );

  /** @param workloadKinds a regular expression's source. */
  constructor(
    private readonly library: Library,
    workloadKinds: string,
  ) {
    this.workload = new RegExp(`^kind:[ \\t"']*${workloadKinds}\\b`, 'm');
  }

  private included(side: Side): Side[] {
    const names = side.flatMap((node) => (node.type === 'action' ? namesIncludedBy(node.pipeline) : []));
    return names.map((name) => this.library.lookUp(name) ?? []);
  }

  /** What a side prints whatever the branches within it do. An action stands as a null character. */
  private ownText(side: Side): string {
    return remember(this.ownTexts, side, () =>
      side.map((node) => (node.type === 'text' ? node.pieces.map(({ text }) => text).join('') : '\0')).join(''),
    );
  }

  /** The side, and every other that it may run. */
  private *reachableFrom(side: Side, seen = new Set<Side>()): Generator<Side> {
    if (seen.has(side)) return;
    seen.add(side);
    yield side;
    for (const inner of [...side.filter(isBranch).flatMap(sidesOf), ...this.included(side)])
      yield* this.reachableFrom(inner, seen);
  }

  holdingsOf(side: Side): Holdings {
    const known = this.holdings.get(side);
    if (known) return known;
    const text = this.ownText(side);
    const own = {
      container: CONTAINER.test(text) || this.workload.test(text),
      volume: VOLUME.test(text),
      securityField: SECURITY_FIELD.test(text) || SECURITY_ITEM.test(text),
    };
    // Stored first, as a named template may include itself.
    this.holdings.set(side, own);
    for (const inner of this.included(side).map((body) => this.holdingsOf(body))) {
      own.container ||= inner.container;
      own.volume ||= inner.volume;
      own.securityField ||= inner.securityField;
    }
    return own;
  }

  private branchesOf(file: TemplateFile): Branch[] {
    return [...this.reachableFrom(programOf(file).body)].flatMap((side) => side.filter(isBranch));
  }

  wordsComparedWith({ path }: Key): string[] {
    const written = path.join('.');
    return unique(
      this.comparisons().flatMap(([, key = '', word = '']) =>
        written === key || written.endsWith(`.${key}`) ? word : [],
      ),
    );
  }

  /** False only if every kind that it may print is spelt out, and none is a workload's. */
  mayMakePods(file: TemplateFile): boolean {
    if (file.isPartial || file.name.endsWith('NOTES.txt') || /^kind: CustomResourceDefinition/m.test(file.blob.text))
      return false;
    const text = [...this.reachableFrom(programOf(file).body)].map((side) => this.ownText(side)).join('\n');
    return (
      this.workload.test(text) || COMPUTED_KIND.test(text) || !/^kind:/m.test(text) || COMPUTED_DOCUMENT.test(text)
    );
  }

  /** The sides that a side may run. */
  sidesWithin(side: Side): Side[] {
    return [...this.reachableFrom(side)];
  }

  /** The sides that hold something themselves, among all that a template may run. */
  sidesThatHold(file: TemplateFile): [Branch, Side][] {
    return this.branchesOf(file)
      .flatMap((branch) => sidesOf(branch).map((side): [Branch, Side] => [branch, side]))
      .filter(([, side]) => holdsAny(this.holdingsOf(side)));
  }
}
