import type { Deployed } from '../../sources/deployed.ts';

/** Too short to be a secret, or a word of the API's own that a message needs. */
const HARMLESS =
  /^(?:.{0,3}|RuntimeDefault|Unconfined|Localhost|privileged|baseline|restricted|(?:NET|SYS|IPC|DAC)_[A-Z_]+)$/s;

/** Masks the values that a unit read from Secrets, in case a template put one in a message or an error. */
export function withoutSecrets(text: string, { output }: Deployed): string {
  return output.secrets.reduce(
    (masked, secret) => (HARMLESS.test(secret) ? masked : masked.replaceAll(secret, '***')),
    text,
  );
}
