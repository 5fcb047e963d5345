// Makes `helm template` show a chart what an install or an upgrade would, where no flag does: `--api-versions` only adds
// to the versions that helm has built in, removed ones among them, and `--is-upgrade` leaves the revision at 1.

import { actionsIn } from '../../gotemplate/actions.ts';
import { unquote } from '../../gotemplate/lex.ts';
import { Blob } from '../../tree/blob.ts';
import { applySplices } from '../../yaml/splice.ts';
import type { Release } from './release.ts';

/** One more template for an upgrade. Helm runs the deepest first, and all share one `.Release`. */
export const SECOND_REVISION = {
  path: `templates/${'a/'.repeat(32)}revision.yaml`,
  blob: new Blob('{{ $_ := set .Release "Revision" 2 }}'),
};

/** The start of a chain of fields, up to the list. */
const API_VERSIONS = /^(?!.*\.Values\.)[\w.$]*(?:\.Capabilities\.APIVersions\b|\.APIVersions(?=\.Has\b))/;

/** Helm puts the versions that it is given last. Lines keep their numbers. */
function withLastVersions(template: string, count: number): string {
  const edit = (token: string): string => {
    // A string may be a template too, for `tpl`.
    if (token[0] === '`') return withLastVersions(token, count);
    if (token[0] === '"') return JSON.stringify(withLastVersions(unquote(token), count));
    return token.replace(API_VERSIONS, (list) => `(slice ${list} (max 0 (sub (len ${list}) ${count})))`);
  };
  const splices = actionsIn(template)
    .flatMap(({ tokens }) => tokens.filter(({ text }) => text.includes('.APIVersions')))
    .map(({ text, offset }) => ({ start: offset, end: offset + text.length, text: edit(text) }));
  return applySplices(template, splices);
}

/** The template, seeing only the API versions that the cluster serves. */
export function asInstalled(template: Blob, { capabilities: { installs, apiVersions } }: Release): Blob {
  const count = apiVersions.length;
  const asks = installs && count > 0 && template.bytes.includes('.APIVersions');
  return asks ? new Blob(withLastVersions(template.text, count)) : template;
}
