import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fix } from '../../src/commands/fix.ts';
import { chart, deployment, scanFiles } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

export const HARDENED =
  'runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault }';
export const RESTRICTED = { level: 'restricted' };
export const OPENSHIFT = { clusters: ['openshift@4.18'] };
export const lines = (...all) => all.join('\n');

/** The chart `app`, with lines in its Deployment's pod and container. */
export const app = (values, pod = '', container = '') =>
  chart('app', { values: `${values}\n`, template: deployment({ pod, container }) });

export async function fixesOf(files, options) {
  const { findings } = await scanFiles(files, { fixes: true, ...options });
  return [...new Set(findings.flatMap(({ fixes }) => fixes))];
}

/** Runs `fix`, and gives the changed lines of each changed file, its new text, and the result of the scan after. */
export async function fixed(files, options) {
  const cwd = folder(files);
  const { report, ...result } = await fix({ cwd, ...options });
  const changedLines = (diff) => diff.match(/^[-+](?!--|\+\+).*/gm).map((line) => line[0] + line.slice(1).trim());
  return {
    ...result,
    changes: Object.fromEntries(result.files.map(({ file, diff }) => [file, changedLines(diff)])),
    text: (file) => readFileSync(join(cwd, file), 'utf8'),
    result: report.summary.result,
  };
}
