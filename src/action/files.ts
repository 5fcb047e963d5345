// Writes the report files and the job summary.

import { appendFileSync, lstatSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { RULES } from '../findings/rules.ts';
import { namesOf } from '../host/output.ts';
import { writeAtomically } from '../host/write.ts';
import { formatJson } from '../report/json.ts';
import { formatMarkdown } from '../report/markdown/index.ts';
import { formatSarif } from '../report/sarif.ts';
import { formatText } from '../report/text.ts';
import type { ScanResult } from '../scan/scan.ts';
import { ancestorsOf, leavesRoot, pathFromRoot } from '../tree/paths.ts';
import type { Format, Inputs } from './inputs.ts';

/** The runner drops a step's whole summary if it is over 1 MiB. */
export const SUMMARY_BYTES = 1_000_000;

const FORMS: Record<Format, { extension: string; write(result: ScanResult): string }> = {
  json: { extension: 'json', write: ({ report }) => formatJson(report) },
  sarif: { extension: 'sarif', write: ({ report }) => formatSarif(report, RULES) },
  markdown: { extension: 'md', write: ({ report }) => formatMarkdown(report) },
  text: { extension: 'txt', write: ({ report, readLine }) => formatText(report, { readLine }) },
};

/** A pull request could put a link where the report goes, and so overwrite any file of the runner. */
function refuseLinks(path: string, root: string): void {
  const inside = pathFromRoot(root, path);
  if (leavesRoot(inside)) return;
  const link = [inside, ...ancestorsOf(inside)].find((step) =>
    lstatSync(join(root, step), { throwIfNoEntry: false })?.isSymbolicLink(),
  );
  if (link) throw new Error(`${link} is a symbolic link in the checkout`);
}

/** Returns the path of the report file. */
export function writeReports(result: ScanResult, { format, output, sarifFile, scan }: Inputs, root: string): string {
  const save = (written: string, form: Format): string => {
    const path = resolve(scan.cwd, written);
    const content = FORMS[form].write(result);
    try {
      refuseLinks(path, root);
      if (namesOf(path, result.sources()).length > 0) throw new Error('it is one of the files that were scanned');
      writeAtomically(path, content);
    } catch (error) {
      throw new UsageError(`cannot write ${written}: ${messageOf(error)}`);
    }
    return path;
  };
  if (sarifFile) save(sarifFile, 'sarif');
  const temporary = (): string => mkdtempSync(join(process.env.RUNNER_TEMP || tmpdir(), 'podgate-report-'));
  return save(output ?? join(temporary(), `podgate.${FORMS[format].extension}`), format);
}

export function writeSummary(markdown: string): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (file) appendFileSync(file, markdown);
}
