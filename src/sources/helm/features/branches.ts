// Decides, from the text of a chart's templates, which of them make pods and what their branches hold.

import { isDecisiveKey } from '../../../admission/engines.ts';
import { lazy, remember, unique } from '../../../base/collections.ts';
import type { Branch, Side } from '../../../gotemplate/syntax.ts';
import type { Key, Tag } from '../../../gotemplate/tag.ts';
import { branchesOf, callsIn, literalOf, ownText, pipelinesIn, sidesIn, sidesOf } from '../../../gotemplate/walk.ts';
import { CONTAINER_CONTEXT_SHAPE, POD_CONTEXT_SHAPE, VOLUME_SOURCES } from '../../../kube/template.ts';
import { bounded } from '../trace/evaluator.ts';
import { type Library, programOf, type TemplateFile } from '../trace/library.ts';
import { valuesKeyOf } from '../values-path.ts';

export interface Holdings {
  /** A workload or a container. */
  container: boolean;
  volume: boolean;
  securityField: boolean;
}

const KEY = /(?<=^|[\s{,"'])[\w./-]+(?=["']?:)/g;
const VOLUME_KEYS = new Set([...VOLUME_SOURCES.filter((key) => key !== 'image'), 'volumeClaimTemplates']);
const CONTEXT_KEYS = new Set(Object.keys({ ...POD_CONTEXT_SHAPE, ...CONTAINER_CONTEXT_SHAPE }));
const SECURITY_ITEM = /^\s*- ["']?(?:ALL|(?:SYS|NET|IPC|DAC|AUDIT|MAC)_[A-Z_]+)\b|(?:apparmor|seccomp)\.security\./m;
const COMPUTED_KIND = /^kind:[ \t"']*\0/m;

/** A document in which no kind is written, such as one that `tpl` prints. */
const COMPUTED_DOCUMENT = /^---\s*\0[\0\s]*(?:^---|(?![\s\S]))/m;

/** Each values key that a file gives to `eq` or `ne`, with the words beside it. */
function comparisonsIn(file: TemplateFile): { key: string; words: string[] }[] {
  const { body, defines } = programOf(file);
  return [body, ...defines.values()]
    .flatMap(pipelinesIn)
    .flatMap((pipeline) => callsIn(pipeline, 'eq', 'ne'))
    .flatMap((args) => {
      const key = args.map(valuesKeyOf).find(Boolean);
      return key ? { key, words: args.flatMap((arg) => literalOf(arg) || []) } : [];
    });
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
  private readonly includes = new WeakMap<Side, Side[]>();
  private readonly holdings = new WeakMap<Side, Holdings>();
  private readonly workload: RegExp;
  private readonly comparisons = lazy(() =>
    [...this.library.files.values()].flatMap((file) => bounded(() => comparisonsIn(file)) ?? []),
  );

  /** @param workloadKinds a regular expression's source. */
  constructor(
    private readonly library: Library,
    workloadKinds: string,
  ) {
    this.workload = new RegExp(`^kind:[ \\t"']*${workloadKinds}\\b`, 'm');
  }

  /** The named templates that a side prints. */
  private included(side: Side): Side[] {
    return remember(this.includes, side, () =>
      side
        .flatMap((node) => (node.type === 'action' ? callsIn(node.pipeline, 'include') : []))
        .map(([name]) => this.library.lookUp(literalOf(name) ?? '') ?? []),
    );
  }

  /** The side, and every other that it may run. */
  sidesWithin(side: Side): Side[] {
    return sidesIn(side, (one) => this.included(one));
  }

  holdingsOf(side: Side): Holdings {
    const known = this.holdings.get(side);
    if (known) return known;
    const text = ownText(side);
    const keys = unique(text.match(KEY) ?? []);
    const own = {
      container: keys.includes('image') || this.workload.test(text),
      volume: keys.some((key) => VOLUME_KEYS.has(key)),
      securityField:
        keys.some((key) => CONTEXT_KEYS.has(key) || (isDecisiveKey(key) && !VOLUME_KEYS.has(key))) ||
        SECURITY_ITEM.test(text),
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

  wordsComparedWith({ path }: Key): string[] {
    const written = path.join('.');
    return unique(
      this.comparisons().flatMap(({ key, words }) => (written === key || written.endsWith(`.${key}`) ? words : [])),
    );
  }

  /** False only if every kind that it may print is spelt out, and none is a workload's. */
  mayMakePods(file: TemplateFile): boolean {
    if (file.isPartial || file.name.endsWith('NOTES.txt')) return false;
    const text = this.sidesWithin(programOf(file).body).map(ownText).join('\n');
    return (
      this.workload.test(text) || COMPUTED_KIND.test(text) || !/^kind:/m.test(text) || COMPUTED_DOCUMENT.test(text)
    );
  }

  /** The sides that hold something themselves, among all that a template may run. */
  sidesThatHold(file: TemplateFile): [Branch, Side][] {
    return this.sidesWithin(programOf(file).body)
      .flatMap(branchesOf)
      .flatMap((branch) => sidesOf(branch).map((side): [Branch, Side] => [branch, side]))
      .filter(([, side]) => holdsAny(this.holdingsOf(side)));
  }
}
