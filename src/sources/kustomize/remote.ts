// Reads the URL of a remote base.

import type { GitReference } from '../../host/download/access.ts';

export function isRemote(target: string): boolean {
  return /^(?:[a-z][a-z+]*:\/\/|git::|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i.test(target);
}

export interface RemoteBase extends GitReference {
  folder: string;
}

/** Splits kustomize's way of naming a folder in a git repository. Undefined for the URL of a single file. */
export function parseRemoteBase(target: string): RemoteBase | undefined {
  const [address = '', query = ''] = target.replace(/^git::/i, '').split('?');
  const parameters = new URLSearchParams(query);
  const ref = parameters.get('ref') ?? parameters.get('version') ?? undefined;
  const full = address.replace(/^github\.com[:/]/i, 'https://github.com/');
  const [, host = '', path = ''] = /^((?:\w+:\/\/[^/]+\/)|(?:[^/:]+[:/]))(.*)$/.exec(full) ?? [];
  const marked =
    /^(.*?_git\/[^/]+)\/*(.*)$/.exec(path) ?? /^(.*?)\/\/(.*)$/.exec(path) ?? /^(.*?\.git)(?:\/(.*))?$/.exec(path);
  const looksLikeFile =
    /\.(?:ya?ml|json)$|\/(?:raw|releases)\//i.test(path) ||
    !/^https?:\/\/(?:github\.com|gitlab\.com|bitbucket\.org)\//i.test(host);
  const isFile = ref ? /\.(?:ya?ml|json)(?:\/raw)?$/i.test(path) : looksLikeFile;
  if (!marked && /^https?:/i.test(host) && isFile) return undefined;
  const [, repository = path, folder = ''] = marked ?? /^([^/]+\/[^/]+)\/?(.*)$/.exec(path) ?? [];
  return {
    url: host + repository,
    ref,
    folder: folder || '.',
    ...(/^(?:false|f|0)$/i.test(parameters.get('submodules') ?? '') && { submodules: false }),
  };
}
