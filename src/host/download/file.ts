// Downloads one file.

import { InputError } from '../../base/errors.ts';
import type { Access, Download } from './access.ts';
import { Http, loginIn, refusal } from './http.ts';

export async function downloadFile(written: string, access: Access): Promise<Download> {
  if (!/^https?:/i.test(written) || !URL.canParse(written)) throw new InputError('that is no http or https URL');
  const url = new URL(written);
  const authorization = loginIn(url);
  const answer = await new Http(access).get(url, { authorization });
  if (!answer.ok)
    throw refusal(answer, 'needs a login, and none is sent for a single file; name it as part of a git repository');
  return { content: answer.body, isPublic: !authorization && !url.search };
}
