// Walks a template's tree without running it.

import type { Branch, Command, Operand, Pipeline, Side } from './syntax.ts';

export function branchesOf(side: Side): Branch[] {
  return side.filter((node) => 'body' in node);
}

export function sidesOf({ body, otherwise }: Branch): Side[] {
  return [body, otherwise];
}

/**
 * A side and all that it may run, each once.
 * @param calledBy adds the named templates that a side calls.
 */
export function sidesIn(start: Side, calledBy: (side: Side) => Side[] = () => []): Side[] {
  const seen = new Set<Side>();
  const visit = (side: Side): void => {
    if (seen.has(side)) return;
    seen.add(side);
    for (const inner of [...branchesOf(side).flatMap(sidesOf), ...calledBy(side)]) visit(inner);
  };
  visit(start);
  return [...seen];
}

/** Those of every action and condition, at any depth. */
export function pipelinesIn(side: Side): Pipeline[] {
  return sidesIn(side).flatMap((nodes) => nodes.flatMap((node) => ('pipeline' in node ? node.pipeline : [])));
}

/** With those in parentheses. A piped value is given as the last argument, as Go passes it. */
export function commandsIn(pipeline: Pipeline): Command[] {
  return pipeline.commands.flatMap((command, index): Command[] => {
    const piped = { ...pipeline, commands: pipeline.commands.slice(0, index) };
    // A function among the arguments is called with none.
    const inner = command.flatMap((operand, position): Command[] =>
      operand.type === 'group'
        ? commandsIn(operand.pipeline)
        : operand.type === 'function' && position > 0
          ? [[operand]]
          : [],
    );
    return [index > 0 ? [...command, { type: 'group', pipeline: piped, fields: [] }] : command, ...inner];
  });
}

/** The arguments of each call of one of these functions. */
export function callsIn(pipeline: Pipeline, ...names: string[]): Operand[][] {
  return commandsIn(pipeline).flatMap(([head, ...args]) =>
    head.type === 'function' && names.includes(head.name) ? [args] : [],
  );
}

/** The text of a string constant. */
export function literalOf(operand: Operand | undefined): string | undefined {
  return operand?.type === 'constant' && typeof operand.value.data === 'string' ? operand.value.data : undefined;
}

/** What a side prints whatever its actions and branches do. Each of those stands as a null character. */
export function ownText(side: Side): string {
  return side.map((node) => (node.type === 'text' ? node.pieces.map(({ text }) => text).join('') : '\0')).join('');
}
