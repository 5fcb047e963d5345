// Reads and validates a configuration.

import { InputError, UsageError } from '../base/errors.ts';
import { isObject, type Json } from '../base/json.ts';
import { pinned } from '../base/origin.ts';
import type { Blob } from '../tree/blob.ts';
import { fileHome, readDocuments, type Sourced } from '../yaml/source.ts';
import type { Config } from './config.ts';
import { describeSchemaError, type Mistake, semanticMistakes } from './mistakes.ts';

const MAX_SHOWN = 10;

/** A key with nothing after it, as when a list's items are commented out, is as good as absent. */
function withoutEmptyKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutEmptyKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) =>
      inner === null ? [] : [[key, key === 'set' ? inner : withoutEmptyKeys(inner)]],
    ),
  );
}

function readOnlyDocument(file: string, blob: Blob): Sourced | undefined {
  try {
    const [first, second] = readDocuments(fileHome(file), blob.text);
    if (second) throw new InputError('the configuration must be one document', second.origin.locate([]));
    return first;
  } catch (error) {
    throw error instanceof InputError ? new UsageError(`${file}:${error.place?.line ?? 1}: ${error.message}`) : error;
  }
}

/** Reads a configuration file; no file is an empty one. Throws `UsageError` with the line of each mistake. */
export async function parseConfig(file: string, blob: Blob | undefined): Promise<Config> {
  const document = blob && readOnlyDocument(file, blob);
  if (!document) return { settings: {}, origin: pinned(() => ({ file, line: 1, related: [] })) };
  const { origin } = document;
  const { default: validate } = await import('podgate:config-validator');
  const settings: unknown = withoutEmptyKeys(document.value);
  const refusal = (mistakes: Mistake[]): UsageError =>
    new UsageError(
      mistakes
        .slice(0, MAX_SHOWN)
        .map(({ path, message }) => `${file}:${origin.locate(path).line}: ${message}`)
        .join('\n'),
    );
  if (!validate(settings)) throw refusal((validate.errors ?? []).map(describeSchemaError));
  const mistakes = [...semanticMistakes(settings)];
  if (mistakes.length > 0) throw refusal(mistakes);
  return { settings, origin };
}
