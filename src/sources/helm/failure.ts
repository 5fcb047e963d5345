// Words helm's error for the user.

import { InputError } from '../../base/errors.ts';
import { shortened } from '../../base/words.ts';
import type { Release } from './release.ts';
import { templateOf } from './templates.ts';

const POSITION = /([^\s("]+\/templates\/[^\s:)"]+):(\d+)/g;

/** The values key that the failing line asks for, where it names one. */
function wantedValue(message: string, line: string): string | undefined {
  const fromSchema = /(?:at '([^']*)': missing propert\w+ '([^']+)'|- (\S+): (\S+) is required)/.exec(message);
  if (fromSchema) {
    const [, pointer, property, parent, field] = fromSchema;
    const keys = [...(pointer?.split('/') ?? [parent?.replace('(root)', '')]), property ?? field];
    return keys.filter(Boolean).join('.');
  }
  const unset = /at <[^>]*?\.Values\.([\w.]+)[^>]*>:\s+(?:nil pointer|invalid value|wrong type)/.exec(message);
  if (unset) return unset[1];
  const required =
    /required\s+(?:"(?:[^"\\]|\\.)*"|`[^`]*`)[^}]*?\.Values\.([\w.]+)|\.Values\.([\w.]+)[^}]*\|\s*required/;
  return required.exec(line)?.slice(1).find(Boolean);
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
  const line = template?.chart.files.get(template.file)?.text.split('\n')[Number(number) - 1] ?? '';
  const place = template?.chart.home(template.file).trace(Number(number));
  const cause = message.replace(/^execution error at \([^)]*\): |^.*executing "[^"]*" (?=at <)/, '');
  const where = place && !place.foreign ? `${place.file}:${place.line}` : source && `${source}:${number}`;
  const said = shortened(`${where && cause !== message ? `${where}: ` : ''}${cause}`, 500);
  const key = wantedValue(message, line);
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
