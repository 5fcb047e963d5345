// Lets one helm process render a chart with several sets of values. Each template becomes a named one, and a small
// template for each set includes it with that set's values. A chart that could tell the difference is rendered alone.

import { groupBy } from '../../base/collections.ts';
import { tolerant } from '../../base/errors.ts';
import { isObject, type Json, mergeDeep, objectAt, withoutNulls } from '../../base/json.ts';
import type { Batching, Joined, RenderJob } from '../../host/render-job.ts';
import { Blob, sha256 } from '../../tree/blob.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import type { Release } from './release.ts';
import { mergeValues } from './values.ts';
import { schemaIn } from './values-schema.ts';

interface Part {
  release: Release;
  job: RenderJob;
  values: Json;
}

const MARK = 'podgate-';
/** `.Values` is then a plain map, without the type and the methods of helm's own. */
const NEEDS_OWN_VALUES =
  /\.Values\.(?:AsMap|Table|PathValue|YAML|Encode)\b|\b(?:dig|typeOf|typeIs\w*)\b[^\n]*\.Values(?![.\w])|\.Values\s*\|\s*(?:dig|type)/;
const DEFINE = /\{\{-?\s*(?:define|block)\s+"([^"]*)"/g;
const SCHEMA = 'chart/values.schema.json';
/** A reference that still leads to the same place when the schema, but for its definitions, is moved. */
const MOVABLE_REFERENCE = /"\$ref"\s*:\s*"#\/(?:definitions|\$defs)\//g;
/** Some releases of helm drop the nulls of a chart's defaults. The one in `probe` shows whether this one does. */
const KEEPS_NULLS = '(hasKey .Values.probe "none" | toString)';
const CONTEXT = ['Chart', 'Files', 'Release', 'Capabilities', 'Subcharts'];

function isPartial(path: string): boolean {
  return nameOf(path).startsWith('_');
}

function templatesOf({ files }: RenderJob): [string, Blob][] {
  return [...files].flatMap(([path, blob]): [string, Blob][] =>
    path.startsWith('chart/templates/') ? [[path.slice('chart/'.length), blob]] : [],
  );
}

/** What a null takes away differs between versions of helm. */
function hasNull(value: Json): boolean {
  return value === null || (isObject(value) && Object.values(value).some(hasNull));
}

function isMovable({ text }: Blob): boolean {
  const rest = text.replace(MOVABLE_REFERENCE, '');
  return !/"\$\w*ref"|\\u00[2-7]/i.test(rest) && (rest === text || !/"\$?id"\s*:\s*"/.test(rest));
}

/** The chart's schema, made to hold for each set of values. */
function schemaOfSets(file: Blob): Blob {
  const { $schema, definitions, $defs, ...own } = objectAt(schemaIn(file));
  const sets = { additionalProperties: { items: { properties: { Values: own } } } };
  return new Blob(JSON.stringify({ $schema, definitions, $defs, properties: { sets } }));
}

function isPlain(job: RenderJob): boolean {
  const schema = job.files.get(SCHEMA);
  if (schema && !(isObject(schemaIn(schema)) && isMovable(schema))) return false;
  const templates = templatesOf(job);
  // Of two definitions of a name the later file's wins, and the files that are not partials get other names.
  const defined = templates.flatMap(([path, { text }]) =>
    Array.from(text.matchAll(DEFINE), ([, name]) => ({ name, path })),
  );
  const isContested = [...groupBy(defined, ({ name }) => name).values()].some(
    (same) => same.length > 1 && !same.every(({ path }) => isPartial(path)),
  );
  return (
    !isContested &&
    !templates.some(
      ([path, { text }]) => path.includes(MARK) || !/^[\w./ -]+$/.test(path) || NEEDS_OWN_VALUES.test(text),
    )
  );
}

function join([first, ...rest]: Part[]): Joined {
  if (!first) throw new Error('a batch is empty');
  const parts = [first, ...rest];
  const { name } = first.release.chart;
  const files = new Map([...first.job.files].filter(([path]) => path.startsWith('chart/')));
  const aliases: string[] = [];
  for (const [path, blob] of templatesOf(first.job).filter(([one]) => !isPartial(one))) {
    const hidden = joinPath(folderOf(path), `_${MARK}${nameOf(path)}`);
    files.delete(`chart/${path}`);
    files.set(`chart/${hidden}`, blob);
    aliases.push(`{{ define "${name}/${path}" }}{{ template "${name}/${hidden}" . }}{{ end }}`);
    for (const index of parts.keys()) {
      const template = `(dict "Name" "${name}/${path}" "BasePath" "${name}/templates")`;
      const context = [...CONTEXT.map((key) => `"${key}" .${key}`), `"Template" ${template}`].map(
        (entry) => `{{ $_ := set $own ${entry} }}`,
      );
      const driver = `{{ $own := index .Values.sets ${KEEPS_NULLS} ${index} }}${context.join('')}{{ include "${name}/${path}" $own }}`;
      files.set(`chart/${path.replace('templates/', `templates/${MARK}${index}/`)}`, new Blob(driver));
    }
  }
  files.set(`chart/templates/_${MARK}.tpl`, new Blob(aliases.join('\n')));
  const sets = {
    true: parts.map(({ values }) => ({ Values: values })),
    false: parts.map(({ values }) => ({ Values: withoutNulls(values) })),
  };
  files.set('chart/values.yaml', new Blob(JSON.stringify({ probe: { some: 1, none: null }, sets })));
  const schema = files.get(SCHEMA);
  if (schema) files.set(SCHEMA, schemaOfSets(schema));
  const split = (output: string): string[] | undefined => {
    const outputs = parts.map(() => '');
    for (const document of output.split(/^(?=---\n# Source: )/m).filter((one) => one.trim() !== '')) {
      const [folder = '', index] = /(?<=^---\n# Source: [^\n/]+\/templates\/)podgate-(\d+)\//.exec(document) ?? [];
      if (index === undefined) return undefined;
      outputs[Number(index)] += document.replace(folder, '');
    }
    return outputs;
  };
  return {
    job: { program: first.job.program, args: argsBesideValues(first.job), files },
    split,
    culprit: /\/templates\/podgate-(\d+)\//,
  };
}

function argsBesideValues({ args }: RenderJob): string[] {
  return args.filter((arg) => !arg.startsWith('--values='));
}

/** Empty for a release that is always rendered alone. */
export function batchingOf(release: Release, job: RenderJob): Pick<RenderJob, 'batchKey' | 'batching'> {
  const { chart, values } = release;
  const isSimple = chart.subcharts.length + chart.dependencies.length === 0 && /^[\w.-]+$/.test(chart.name);
  if (!isSimple || values.some(({ set }) => set?.argument)) return {};
  const own = [...job.files].flatMap(([path, { hash }]) =>
    path.startsWith('chart/') && path !== 'chart/values.yaml' ? path + hash : [],
  );
  const batching = (): Batching<Part> | undefined => {
    const defaults = tolerant(() => chart.defaults.value ?? {});
    if (!isObject(defaults) || values.some(({ value }) => hasNull(value)) || !isPlain(job)) return undefined;
    const merged = mergeDeep(defaults, mergeValues(values));
    // Values may be run by `tpl`.
    return NEEDS_OWN_VALUES.test(JSON.stringify(merged))
      ? undefined
      : { part: { release, job, values: merged }, fits: () => true, join };
  };
  return { batchKey: sha256(JSON.stringify([argsBesideValues(job), own])), batching };
}
