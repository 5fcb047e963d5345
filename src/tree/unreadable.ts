// Decides whether a file's bytes only stand in for its content.

import { InputError } from '../base/errors.ts';
import type { Blob } from './blob.ts';

const CIPHERTEXT: [start: RegExp, tool: string][] = [
  [/^\0GITCRYPT\0/, 'git-crypt'],
  [/^\$ANSIBLE_VAULT;/, 'Ansible Vault'],
  [/^(?:age-encryption\.org\/v1\n|-----BEGIN AGE ENCRYPTED FILE-----)/, 'age'],
  [/^-----BEGIN PGP MESSAGE-----/, 'PGP'],
  [/^(?:Salted__|U2FsdGVkX1)/, 'OpenSSL'],
  [/^# STRONGBOX ENCRYPTED RESOURCE/, 'Strongbox'],
  [/^\{\s*"data": "ENC\[|^data: ENC\[/, 'SOPS'],
];

/** Throws `InputError` for a Git LFS pointer, and for a file that is encrypted whole. */
export function requireContent(path: string, blob: Blob): void {
  const start = blob.bytes.toString('latin1', 0, 64);
  if (start.startsWith('version https://git-lfs.github.com/spec/'))
    throw new InputError(
      `${path} is a Git LFS pointer; check it out with lfs: true, or git lfs pull`,
      undefined,
      'lfs-pointer',
    );
  const [, tool] = CIPHERTEXT.find(([pattern]) => pattern.test(start)) ?? [];
  if (tool)
    throw new InputError(`${path} is encrypted with ${tool}; decrypt it before the scan`, undefined, 'encrypted');
}
