// Reads the name of an image as container runtimes do.

export interface ImageReference {
  /** With its port, if it has one. */
  host: string;
  /** Host and path, such as `docker.io/library/redis`. */
  name: string;
  tag?: string;
  digest?: string;
}

export const DOCKER_HUB = 'docker.io';

const REFERENCE =
  /^([a-z\d*][\w.*-]*(?::\d{1,5}(?=\/))?(?:\/[\w*][\w.*-]*)*)(?::([\w*][\w.*-]{0,127}))?(?:@(sha256:[\da-f]{64}))?$/i;

/** Undefined for text that names no image. `*` stands for a part that is not known. */
export function parseImage(text: string): ImageReference | undefined {
  const [, written, tag, digest] = (text.length < 600 && REFERENCE.exec(text.trim())) || [];
  if (!written) return undefined;
  const [first = '', ...rest] = written.toLowerCase().split('/');
  const hasHost = rest.length > 0 && /[.:*]|^localhost$/.test(first);
  const host = hasHost ? first.replace(/^(?:index|registry-1)\.docker\.io$/, DOCKER_HUB) : DOCKER_HUB;
  const path = hasHost ? rest : [first, ...rest];
  return {
    host,
    name: [host, ...(host === DOCKER_HUB && path.length === 1 ? ['library'] : []), ...path].join('/'),
    tag,
    digest,
  };
}
