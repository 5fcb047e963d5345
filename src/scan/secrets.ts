import type { Manifest } from '../kube/manifest.ts';
import type { Fix } from '../report/report.ts';
import type { Deployed } from '../sources/deployed.ts';

/** Too short to be a secret, or a word of the API's own that a message needs. */
const HARMLESS =
  /^(?:.{0,3}|RuntimeDefault|Unconfined|Localhost|privileged|baseline|restricted|(?:NET|SYS|IPC|DAC)_[A-Z_]+)$/s;

/** Masks the values that a unit read from Secrets, in case a template put one in a message or an error. */
export function withoutSecrets(text: string, { id, output }: Deployed): string {
  if (output.secrets.length === 0) return text;
  // Masking part of the release's own name would only tell that a Secret holds it.
  const hidden = output.secrets.filter((secret) => !HARMLESS.test(secret) && !id.includes(secret));
  // Longest first, so that a value which holds another is masked whole.
  return hidden.sort((a, b) => b.length - a.length).reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

/** The object under the name that reports may show. */
export function namedWithoutSecrets(manifest: Manifest, deployed: Deployed): Manifest {
  const name = withoutSecrets(manifest.name, deployed);
  return name === manifest.name ? manifest : { ...manifest, name };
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
