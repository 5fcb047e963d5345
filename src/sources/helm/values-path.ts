// Tells which values key an operand of a template spells out.

import type { Operand } from '../../gotemplate/syntax.ts';
import { literalOf } from '../../gotemplate/walk.ts';

function fieldsOf(operand: Operand | undefined): string[] {
  if (operand?.type !== 'group') return operand?.type === 'variable' ? operand.fields : [];
  // What follows in a pipeline, such as `default` or `lower`, only reshapes the value.
  const [head, owner, ...keys] = operand.pipeline.commands[0] ?? [];
  if (head?.type !== 'function') return [...fieldsOf(head), ...operand.fields];
  const names = keys.flatMap((key) => literalOf(key) ?? []);
  const isLookUp = ['index', 'get'].includes(head.name) && names.length === keys.length;
  return isLookUp ? [...fieldsOf(owner), ...names, ...operand.fields] : [];
}

/** Such as `a.b`, for `$.Values.a.b`, `(.Values.a).b` or `(index .Values "a" "b")`. */
export function valuesKeyOf(operand: Operand | undefined): string | undefined {
  const fields = fieldsOf(operand);
  return (fields.includes('Values') && fields.slice(fields.indexOf('Values') + 1).join('.')) || undefined;
}
