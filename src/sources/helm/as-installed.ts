// Makes `helm template` show a chart what an install would. No flag does that, so two expressions are edited in the copy.

import { remember } from '../../base/collections.ts';
import { Blob } from '../../tree/blob.ts';
import type { Release } from './release.ts';

const API_VERSIONS =
  /(?<![\w.$)])(?![\w.$]*\.Values\.)[\w.$]*(?:\.Capabilities\.APIVersions\b|\.APIVersions(?=\.Has\b))/g;
const REVISION = /(?<![\w.$)])(?![\w.$]*\.Values\.)[\w.$]*\.Release\.Revision\b/g;

const edited = new WeakMap<Blob, Map<string, Blob>>();

/** Helm lists the versions that it has built in, removed ones too, and then those that it is given. Lines keep their numbers. */
export function asInstalled(template: Blob, { capabilities, isUpgrade }: Release): Blob {
  const count = capabilities.installs && template.bytes.includes('.APIVersions') && capabilities.apiVersions.length;
  const isLater = isUpgrade === true && template.bytes.includes('.Release.Revision');
  if (!count && !isLater) return template;
  const edit = (action: string): string => {
    const served = count
      ? action.replace(API_VERSIONS, (list) => `(slice ${list} (max 0 (sub (len ${list}) ${count})))`)
      : action;
    return isLater ? served.replace(REVISION, '2') : served;
  };
  return remember(
    remember(edited, template, () => new Map()),
    `${count} ${isLater}`,
    () =>
      new Blob(
        template.text
          .split(/(?=\{\{)|(?<=\}\})/)
          .map((part) => (part.startsWith('{{') ? edit(part) : part))
          .join(''),
      ),
  );
}
