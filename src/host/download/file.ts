// Downloads one file, within the limits.

import { InputError, messageOf } from '../../base/errors.ts';
import { LIMITS, mebibytes } from '../../base/limits.ts';
import type { Access } from './access.ts';

const MOST_REDIRECTS = 5;

export async function readBody(response: Response): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    size += part.length;
    if (size > LIMITS.fileBytes)
      throw new InputError(`it is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** Whatever goes wrong on the network is the download's failure. */
export async function withinTime(seconds: number, work: (signal: AbortSignal) => Promise<Buffer>): Promise<Buffer> {
  const signal = AbortSignal.timeout(seconds * 1000);
  try {
    return await work(signal);
  } catch (error) {
    if (signal.aborted) throw new InputError(`it ran past the time limit of ${seconds} s`);
    throw new InputError(messageOf(error instanceof Error && error.cause ? error.cause : error));
  }
}

/** Follows redirects by hand, so that each host is checked. */
export function downloadFile(start: string, access: Access): Promise<Buffer> {
  return withinTime(access.seconds ?? LIMITS.fetchSeconds, async (signal) => {
    let url = start;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      access.check(url);
      const response = await fetch(url, { redirect: 'manual', signal });
      if (response.ok) return readBody(response);
      await response.body?.cancel();
      const next = response.headers.get('location');
      if (!next) throw new InputError(`the server answered ${response.status}`);
      url = new URL(next, url).href;
    }
    throw new InputError('it redirects too often');
  });
}
