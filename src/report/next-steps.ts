// Says what to do about something that could not be checked, to a reader on GitHub.

import type { ProblemCode } from './report.ts';

const OWN_RENDER = 'Render it with your own command through the `generator` input, and list it under `exclude`.';
const EXCLUDE = 'If it is never deployed, list it under `exclude` in `.podgate.yaml`, and merge that first.';
const MAY_BE_UNUSED: readonly ProblemCode[] = ['invalid', 'untyped', 'missing-value', 'unknown-value'];

const STEPS: Record<ProblemCode, string> = {
  invalid: 'Correct it.',
  untyped: 'Correct it.',
  // Its reason names the value, and how to give it.
  'missing-value': '',
  'needs-fetch': 'In a workflow, set `fetch: true`.',
  'download-failed': 'Check the address, the version and the credentials, and run the job again.',
  unsupported: OWN_RENDER,
  'unknown-value': 'Put what is missing in the repository.',
  encrypted: OWN_RENDER,
  'lfs-pointer': 'Set `lfs: true` on the checkout step.',
  submodule: 'Set `submodules: true` on the checkout step.',
  'not-checked-out': 'Add it to `sparse-checkout` on the checkout step.',
  runner: 'Correct that on the runner, and run the job again.',
  unsearched:
    'To check it only as far as podgate can, set `features: warning` in `.podgate.yaml`, and merge that first.',
  server: "Check the workflow's access to the cluster, and run the job again.",
  internal: 'This is a fault in podgate, so please report it. Until then, list the file under `exclude`.',
};

/** @param isNews keeps a page from giving the way out twice. */
export function nextStep(code: ProblemCode, isNews = (_: string): boolean => true): string {
  return [STEPS[code], MAY_BE_UNUSED.includes(code) && isNews(EXCLUDE) && EXCLUDE].filter(Boolean).join(' ');
}
