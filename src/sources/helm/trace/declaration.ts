// Declares a new value as the chart declares its others: with a comment, and in its schema and its README's table.

import { uniqueBy } from '../../../base/collections.ts';
import type { Json, Path } from '../../../base/json.ts';
import { at, isObject } from '../../../base/json.ts';
import type { Edit, FieldEdit, Plan } from '../../../base/origin.ts';
import type { Chart } from '../chart.ts';
import { schemaIn } from '../values-schema.ts';

function countOf(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** A stray comment in that form, copied from another chart, does not make it the style. */
function usesHelmDocs(text: string): boolean {
  const described = countOf(text, /^\s*# -- /gm);
  return described > 0 && described * 10 >= countOf(text, /^\s*#.*\n\s*\w+:/gm);
}

/** How the chart's values.yaml starts the comment on a key. */
function commentLead(text: string, key: Path): string {
  if (/^\s*## @param /m.test(text)) return `## @param ${key.join('.')} `;
  if (usesHelmDocs(text)) return '# -- ';
  return countOf(text, /^\s*## \w/gm) > countOf(text, /^\s*# \w/gm) ? '## ' : '# ';
}

/** The schema is JSON, which the YAML editor keeps as it is written. */
function schemaEdits(chart: Chart, key: Path, description: string): Edit[] {
  const blob = chart.files.get('values.schema.json');
  const properties = key.slice(0, -1).flatMap((name) => ['properties', name]);
  const siblings = blob && at(schemaIn(blob), ...properties, 'properties');
  if (!isObject(siblings) || at(siblings, ...key.slice(-1)) !== undefined) return [];
  const change = { path: [...properties, 'properties', ...key.slice(-1)], value: { description, type: 'object' } };
  return chart.home('values.schema.json').rewrite(0, [change])[0]?.edits ?? [];
}

/** For any edit of a chart's defaults. */
function docsReminder(chart: Chart): string | undefined {
  const text = chart.files.get('values.yaml')?.text ?? '';
  if (/^\s*## @param /m.test(text)) return "Run readme-generator to update the chart's README.";
  return usesHelmDocs(text) || chart.files.has('README.md.gotmpl')
    ? "Run helm-docs to update the chart's README."
    : undefined;
}

export function declaration(
  chart: Chart,
  key: Path,
  value: Json,
  description: string,
): { edits: Edit[]; note?: string } | undefined {
  const text = chart.files.get('values.yaml')?.text;
  const edits = text === undefined ? undefined : chart.defaults.origin.rewrite([{ path: key, value }])[0]?.edits;
  if (text === undefined || !edits) return undefined;
  const comment = commentLead(text, key) + description;
  return {
    edits: [...edits.map((edit) => ({ ...edit, comment })), ...schemaEdits(chart, key, description)],
    note: docsReminder(chart),
  };
}

/** A template may read a block that values.yaml lacks. The edit that first writes it declares it too. */
export function withDeclarations(chart: Chart, plan: Plan): Plan {
  const text = chart.files.get('values.yaml')?.text ?? '';
  const file = chart.defaults.origin.locate([]).file;
  const isOwn = (edit: Edit): edit is FieldEdit => 'steps' in edit && edit.file === file;
  if (!plan.edits.some(isOwn)) return plan;
  const edits = plan.edits.flatMap((edit) => {
    const path = isOwn(edit) && edit.value !== undefined ? (edit.steps[0]?.path ?? []) : [];
    const key = path.slice(0, path.findIndex((name) => /securityContext$/i.test(`${name}`)) + 1);
    if (key.length === 0 || at(chart.defaults.value, ...key) !== undefined || 'comment' in edit) return edit;
    const description = `Security context of the ${/^pod/.test(`${key.at(-1)}`) ? 'pod' : 'container'}`;
    const isBlockNew = at(chart.defaults.value, ...key.slice(0, -1)) !== undefined;
    return isBlockNew
      ? [{ ...edit, comment: commentLead(text, key) + description }, ...schemaEdits(chart, key, description)]
      : edit;
  });
  const reminder = docsReminder(chart);
  const note = reminder && !plan.note?.includes(reminder) ? [plan.note, reminder].filter(Boolean).join(' ') : plan.note;
  return { ...plan, edits: uniqueBy(edits, (edit) => JSON.stringify(edit)), note };
}
