// Leaves out of a template the blocks that admission never reads, which are most of its cost and most of its switches.

import { remember } from '../../../base/collections.ts';
import { Rope } from '../../../gotemplate/rope.ts';
import type { Node, Pipeline } from '../../../gotemplate/syntax.ts';

const UNREAD_KEYS =
  'env|envFrom|args|command|resources|affinity|tolerations|nodeSelector|topologySpreadConstraints|volumeMounts|selector';
/** A pod's own labels can ask for a sidecar; the object's cannot. */
const UNREAD_BLOCK = new RegExp(`\\n(?:( *)(?:${UNREAD_KEYS})|( {2})labels):[ \\t]*(?=\\n|$)`, 'g');
const LINE_START = /\n( *)(- |-$|[^\s#]|$)/g;

const slices = new WeakMap<Node[], Node[]>();

/** Where the first line of `text` is that is not within a block whose key has this indentation. */
function endOfBlock(text: string, from: number, indent: number): number | undefined {
  LINE_START.lastIndex = from;
  for (let line = LINE_START.exec(text); line; line = LINE_START.exec(text)) {
    const [, spaces = '', first = ''] = line;
    if (spaces.length + Number(first.startsWith('-')) <= indent) return line.index;
  }
  return undefined;
}

function indentGivenBy({ commands }: Pipeline): number | undefined {
  const [head, width] = commands.at(-1) ?? [];
  const isIndent = head?.type === 'function' && /^n?indent$/.test(head.name);
  return isIndent && width?.type === 'constant' ? Number(width.value.data) : undefined;
}

/** @param inLine the node goes on with a line that is within the block. */
function isWithin(node: Node, indent: number, inLine: boolean): boolean {
  if (node.type === 'text') return endOfBlock(new Rope(node.pieces).text, 0, indent) === undefined;
  if (node.type === 'action') {
    const { variables, assigns } = node.pipeline;
    const given = indentGivenBy(node.pipeline);
    return variables.length > 0 ? !assigns : given === undefined ? inLine : given > indent;
  }
  const areWithin = (nodes: Node[]): boolean =>
    nodes.every((one, index) => isWithin(one, indent, endsInLine(nodes[index - 1])));
  return 'body' in node && areWithin(node.body) && areWithin(node.otherwise);
}

/** After the last full line of a block, an action that prints its own line break may start the next key. */
function endsInLine(node: Node | undefined): boolean {
  return (
    node?.type === 'text' &&
    /[ "'=/:@,.-]$/.test(node.pieces.at(-1)?.text ?? '') &&
    !/\w:$/.test(node.pieces.at(-1)?.text ?? '')
  );
}

/** How far a block that starts in a text reaches. Undefined when its end cannot be told from the template. */
function extentOf(
  nodes: Node[],
  start: number,
  offset: number,
  indent: number,
): [node: number, offset: number] | undefined {
  for (let index = start; index < nodes.length; index++) {
    const node = nodes[index] as Node;
    if (node.type === 'text') {
      const end = endOfBlock(new Rope(node.pieces).text, index === start ? offset : 0, indent);
      if (end !== undefined) return [index, end];
    } else if (!isWithin(node, indent, endsInLine(nodes[index - 1])))
      return startsAnotherKey(node, indent) ? [index, 0] : undefined;
  }
  return undefined;
}

function startsAnotherKey(node: Node | undefined, indent: number): boolean {
  if (!node) return true;
  if (node.type === 'text') return endOfBlock(new Rope(node.pieces).text, 0, indent) === 0;
  if (node.type === 'action') return (indentGivenBy(node.pipeline) ?? Infinity) <= indent;
  return 'body' in node && startsAnotherKey(node.body[0], indent) && startsAnotherKey(node.otherwise[0], indent);
}

function isDeclaration(node: Node): boolean {
  return node.type === 'action' && node.pipeline.variables.length > 0;
}

/** The same nodes, with each such block empty. A branch that stays is the same object, and is sliced when it is run. */
export function sliced(nodes: Node[]): Node[] {
  return remember(slices, nodes, () => {
    const kept: Node[] = [];
    for (let index = 0, from = 0; index < nodes.length; ) {
      const node = nodes[index] as Node;
      const rope = node.type === 'text' ? new Rope(node.pieces) : undefined;
      UNREAD_BLOCK.lastIndex = from;
      const block = rope && UNREAD_BLOCK.exec(rope.text);
      const upTo = block ? block.index + block[0].length : (rope?.text.length ?? 0);
      kept.push(rope ? { type: 'text', pieces: rope.slice(from, upTo) } : node);
      const extent = block && extentOf(nodes, index, upTo, (block[1] ?? block[2] ?? '').length);
      if (extent) kept.push(...nodes.slice(index + 1, extent[0]).filter(isDeclaration));
      [index, from] = extent ?? (block ? [index, upTo] : [index + 1, 0]);
    }
    return kept;
  });
}
