import type { Fix } from '../../report/report.ts';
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

/** Undefined for a fix that would write such a value out, since masking it would break the fix. */
export function fixWithoutSecrets(fix: Fix, deployed: Deployed): Fix | undefined {
  if (deployed.output.secrets.length === 0) return fix;
  const masked = (text: string): string => withoutSecrets(text, deployed);
  const written = [fix.manifest ?? '', ...(fix.replacements ?? []).flatMap(({ insert }) => insert)];
  if (written.some((text) => masked(text) !== text)) return undefined;
  return {
    ...fix,
    summary: masked(fix.summary),
    diff: fix.diff && masked(fix.diff),
    note: fix.note && masked(fix.note),
  };
}
