// Words helm's error for the user.

import { InputError } from '../../base/errors.ts';
import { shortened } from '../../base/words.ts';
import { callsIn, literalOf, pipelinesIn } from '../../gotemplate/walk.ts';
import type { Release } from './release.ts';
import { templateOf } from './templates.ts';
import { bounded } from './trace/evaluator.ts';
import { programOf, type TemplateFile } from './trace/library.ts';
import { valuesKeyOf } from './values-path.ts';

const POSITION = /([^\s("]+\/templates\/[^\s:)"]+):(\d+)/g;

/** The values key that the action on a line gives to `required`. Of several, the one whose complaint helm repeats. */
function requiredAt(file: Pick<TemplateFile, 'name' | 'blob'>, line: number, message: string): string | undefined {
  const { body, defines } = programOf(file);
  const above = [body, ...defines.values()].flatMap(pipelinesIn).filter(({ tag }) => tag.line <= line);
  const start = above.reduce((last, { tag }) => Math.max(last, tag.line), 0);
  const calls = above.flatMap((pipeline) => (pipeline.tag.line === start ? callsIn(pipeline, 'required') : []));
  const [, value] = calls.find(([complaint]) => message.includes(literalOf(complaint) ?? '\0')) ?? calls[0] ?? [];
  return valuesKeyOf(value);
}

/** The values key that helm's message names. */
function wantedValue(message: string): string | undefined {
  const fromSchema = /(?:at '([^']*)': missing propert\w+ '([^']+)'|- (\S+): (\S+) is required)/.exec(message);
  if (fromSchema) {
    const [, pointer, property, parent, field] = fromSchema;
    const keys = [...(pointer?.split('/') ?? [parent?.replace('(root)', '')]), property ?? field];
    return keys.filter(Boolean).join('.');
  }
  return /at <[^>]*?\.Values\.([\w.]+)[^>]*>:\s+(?:nil pointer|invalid value|wrong type)/.exec(message)?.[1];
}

/** Helm's complaint in one line, at the template that caused it, with the way to supply a missing value. */
export function helmFailure(release: Release, stderr: string, howToSet: (key: string) => string): InputError {
  const message = stderr
    .slice(Math.max(0, stderr.indexOf('Error: ')))
    .replace(/^Error: |Use --debug flag to render out invalid YAML/g, '')
    .replace(/\s+/g, ' ')
    .trim();
  const [, source = '', number = '0'] = [...message.matchAll(POSITION)].at(-1) ?? [];
  const template = templateOf(release.chart, source);
  const blob = template?.chart.files.get(template.file);
  const place = template?.chart.home(template.file).trace(Number(number));
  const cause = message.replace(/^execution error at \([^)]*\): |^.*executing "[^"]*" (?=at <)/, '');
  const where = place && !place.foreign ? `${place.file}:${place.line}` : source && `${source}:${number}`;
  const said = shortened(`${where && cause !== message ? `${where}: ` : ''}${cause}`, 500);
  const key =
    wantedValue(message) ?? (blob && bounded(() => requiredAt({ name: source, blob }, Number(number), message)));
  if (key)
    return new InputError(
      `the chart needs the value ${key} (${said}); ${howToSet(key)}`,
      undefined,
      'missing-value',
      key,
    );
  if (/^execution error|meet the specifications/.test(message)) {
    return new InputError(`the chart refuses its values (${said}); ${howToSet('KEY')}`, undefined, 'missing-value');
  }
  return new InputError(`helm template failed: ${said}`);
}
