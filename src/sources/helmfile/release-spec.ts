// Decides what one entry of `releases` comes to, with the templates that it inherits and those in its fields.

import { InputError } from '../../base/errors.ts';
import { at, isObject, type Json, type JsonObject, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { peekText } from '../../tree/tree.ts';
import type { Sourced } from '../../yaml/source.ts';
import { holdsUnknown } from '../gitops/unknown-values.ts';
import { textOf } from '../helm/chart.ts';
import type { RenderSession } from '../session.ts';
import { unknownReleaseKey } from './keys.ts';
import { fieldIn, fieldsIn } from './layers.ts';
import type { HelmfileState } from './state.ts';
import { HelmfileTemplates, type TemplateData } from './templates.ts';

const MAX_DEPTH = 20;
const NAMING = ['name', 'namespace', 'chart', 'version'] as const;

export interface ReleaseSpec extends Record<(typeof NAMING)[number], string> {
  /** The templates that it inherits, then itself. Lists add up, and of any other field the last counts. */
  layers: Sourced[];
  kubeContext: string;
  labels: JsonObject;
  data: TemplateData;
  /** A key that podgate does not apply, which leaves it unchecked. */
  unknownKey: InputError | undefined;
  /** Why it is not deployed. */
  whyNot: string | undefined;
  /** The line of a field, else the release's first. */
  lineOf(field?: string): Trace;
}

function inherited(entry: Sourced, names: Json[], state: HelmfileState, depth: number): Sourced[] {
  if (depth > MAX_DEPTH) throw new InputError('release templates inherit from each other in a cycle');
  const layers = names.flatMap((inherit) => {
    const name = stringAt(inherit, 'template') ?? '';
    const template = state.setting('templates', name);
    if (!template) throw new InputError(`there is no release template ${name}`);
    const excepted = stringsAt(inherit, 'except');
    return inherited(template, inheritsOf(template), state, depth + 1).map(({ value, origin }) => ({
      value: Object.fromEntries(Object.entries(objectAt(value)).filter(([field]) => !excepted.includes(field))),
      origin,
    }));
  });
  return [...layers, entry];
}

function inheritsOf({ value }: Sourced): Json[] {
  return [at(value, 'inherit') ?? []].flat();
}

function whyNotDeployed(layers: Sourced[], templates: HelmfileTemplates, values: Json): string | undefined {
  const template = fieldIn(layers, 'installedTemplate');
  const installed = template ? templates.filled(template) : fieldIn(layers, 'installed');
  if (`${installed?.value}`.trim() === 'false') return 'installed is false';
  const condition = stringAt(fieldIn(layers, 'condition')?.value);
  const keys = condition?.split('.') ?? [];
  // Where the whole block is missing, the command line must give it.
  const isDecided = condition && isObject(at(values, ...keys.slice(0, -1))) && !holdsUnknown(at(values, ...keys));
  return isDecided && at(values, ...keys) !== true ? `${condition} is not true` : undefined;
}

/** helmfile reads `version: 1.10` as text, so a number's digits are taken from its line. */
function asWritten(field: Sourced | undefined, entry: Sourced, { home }: HelmfileState): Sourced | undefined {
  if (typeof field?.value !== 'number' || !home.fileSource.isLocal) return field;
  const { file, line } = field.origin.locate([]);
  const text = file === entry.origin.locate([]).file ? peekText(home.fileSource.tree, file).split('\n')[line - 1] : '';
  const digits = /\bversion: +([\d.]+)/.exec(text ?? '')?.[1];
  return digits && Number(digits) === field.value ? { ...field, value: digits } : field;
}

export function releaseSpec(entry: Sourced, state: HelmfileState, session: RenderSession): ReleaseSpec {
  if (!isObject(entry.value)) {
    if (!holdsUnknown(entry.value)) throw new InputError('a release must be a map');
    throw new InputError(
      'whether this is deployed depends on a value that is not in the repository',
      undefined,
      'unknown-value',
    );
  }
  const own = inheritsOf(entry);
  const defaults = [state.setting('defaultInherit')?.value ?? []]
    .flat()
    .filter((name) => !own.some((one) => at(one, 'template') === name));
  const layers = inherited(entry, [...defaults.map((template) => ({ template })), ...own], state, 0);
  const overriding = state.setting('namespace');
  const field = (name: string): Sourced | undefined =>
    (name === 'namespace' && overriding) || asWritten(fieldIn(layers, name), entry, state);
  const contexts = [
    state.setting('kubeContext'),
    field('kubeContext'),
    state.setting('environments', state.environment, 'kubeContext'),
    state.setting('helmDefaults', 'kubeContext'),
  ];
  const kubeContext = stringAt(contexts.find(Boolean)?.value) ?? '';
  const written = Object.assign(
    {},
    ...fieldsIn(layers, 'labels').map(({ value }) => objectAt(value)),
    objectAt(state.setting('commonLabels')?.value),
  );
  const dataWith = ({ name, namespace, chart, version }: Record<string, string>): TemplateData => ({
    ...state.data,
    more: {
      Release: {
        Name: name ?? '',
        Namespace: namespace ?? '',
        Chart: chart ?? '',
        ChartVersion: version ?? '',
        Labels: written,
        KubeContext: kubeContext,
      },
    },
  });
  const fill = (texts: Record<string, string>): Record<string, string> => {
    const templates = new HelmfileTemplates(state.home, dataWith(texts), session);
    const filled = NAMING.map((name) => [
      name,
      textOf(templates.filled(field(name) ?? { ...entry, value: '' }).value)?.trim() ?? '',
    ]);
    return Object.fromEntries(filled);
  };
  // One field may use another, so they are filled in again with what the first round gave.
  const {
    name = '',
    namespace = '',
    chart = '',
    version = '',
  } = fill(fill(Object.fromEntries(NAMING.map((one) => [one, textOf(field(one)?.value) ?? '']))));
  const unknown = unknownReleaseKey(layers) ?? state.unknownKey;
  const data = dataWith({ name, namespace, chart, version });
  return {
    ...{ name, namespace, chart, version, layers, kubeContext, data },
    labels: { ...written, name, namespace, chart: chart.replace(/.*\//, '') },
    unknownKey: unknown,
    // The key may be what decides that.
    whyNot: unknown
      ? undefined
      : whyNotDeployed(layers, new HelmfileTemplates(state.home, data, session), data.values.value),
    lineOf: (wanted) => ((wanted && field(wanted)) || entry).origin.locate([]),
  };
}
