// Runs `cue export` on a copy of some files, which can neither download a module nor run a command.

import { InputError } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { shortened } from '../../base/words.ts';
import type { Blob } from '../../tree/blob.ts';
import { UNKNOWN } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';

const CUE = { name: 'cue', versionArgs: ['version'] };

export async function cueExport(
  files: ReadonlyMap<string, Blob>,
  args: string[],
  session: RenderSession,
): Promise<Json> {
  const rendered = await session.context.renderer.render({
    program: CUE,
    args: ['export', '--out=json', ...args],
    files,
  });
  if (rendered.error === undefined) return JSON.parse(rendered.output.text);
  // It quotes the values that conflict, and those may be secret.
  const said = rendered.error
    .replace(/(?<!package |import )"(?:[^"\\]|\\.)*"/g, (text) => (text.includes(UNKNOWN) ? text : '"…"'))
    .replace(/\s+/g, ' ');
  const code = said.includes(UNKNOWN)
    ? 'unknown-value'
    : /cannot find (?:package|module)|import failed/.test(said)
      ? 'unsupported'
      : 'invalid';
  throw new InputError(`cue export failed: ${shortened(said, 400)}`, undefined, code);
}
