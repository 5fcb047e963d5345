// Runs the Action: inputs, base, scan, outputs.

import { setOutput } from '@actions/core';
import { auditResult } from '../audit/audit.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { formatFailure, formatMarkdown } from '../report/markdown/index.ts';
import type { Result, Summary } from '../report/report.ts';
import { formatText } from '../report/text.ts';
import { redact } from '../scan/redact/redact.ts';
import { scanResult } from '../scan/scan.ts';
import { annotationsOf, withinCaps } from './annotations.ts';
import { findBase, findPosition } from './base.ts';
import { Checkout } from './checkout.ts';
import { withKeptDownloads } from './downloads-cache.ts';
import { SUMMARY_BYTES, writeReports, writeSummary } from './files.ts';
import { type Inputs, invocationOf, readInputs } from './inputs.ts';
import { traceLines } from './lines.ts';
import { type Annotation, annotate, log } from './log.ts';
import { Publisher } from './publish.ts';
import { eventName, readWorkflow, type Workflow } from './workflow.ts';

function setOutputs(
  { result, errors, warnings, unchecked }: Pick<Summary, 'result' | 'errors' | 'warnings' | 'unchecked'>,
  file: string,
): void {
  for (const [name, value] of Object.entries({ result, errors, warnings, unchecked, 'report-file': file }))
    setOutput(name, value);
}

function showAnnotations(annotations: Annotation[]): void {
  const shown = withinCaps(annotations);
  for (const annotation of shown) annotate(annotation);
  const dropped = annotations.length - shown.length;
  if (dropped === 0) return;
  log(
    `GitHub shows ten annotations of a level. For ${counted(dropped, 'more', 'more')}, see the job summary or set check-run: true.`,
  );
}

async function scanAndPublish(inputs: Inputs, workflow: Workflow, publisher: Publisher): Promise<Result> {
  const checkout = await Checkout.open(inputs.scan.cwd, { serverUrl: workflow.serverUrl, token: inputs.token });
  const position = await findPosition(checkout, workflow);
  const base = await findBase(checkout, workflow, position, inputs);
  const {
    report: found,
    readLine,
    sources,
  } = await withKeptDownloads(inputs, checkout.root, () =>
    (inputs.audit ? auditResult : scanResult)({
      ...inputs.scan,
      base: base.commit,
      gitEnvironment: checkout.environment(),
    }),
  );
  const report = base.note ? { ...found, notes: [redact(base.note), ...found.notes] } : found;
  log(formatText(report, { color: !process.env.NO_COLOR, readLine }));

  const head = (position && (await checkout.obtain(position.head))) ?? checkout.commit;
  const lines = await traceLines(report, checkout, head, workflow);
  const fullReport = { label: 'the job summary', url: workflow.runUrl };
  const invocation = invocationOf(inputs, checkout.root);
  const page = { locate: lines.locate, label: inputs.label, commit: head, fullReport, invocation };
  setOutputs(report.summary, writeReports({ report, readLine, sources }, inputs, checkout.root));
  writeSummary(formatMarkdown(report, { ...page, limit: SUMMARY_BYTES, long: true }));

  const annotations = annotationsOf(report, lines);
  await publisher.outcome({ report, lines, annotations, head, page });
  // The runner would look for another repository's files in the workflow's own.
  const placed = workflow.foreign
    ? annotations.map(({ file, line, ...rest }) => ({ ...rest, message: `${file}:${line}: ${rest.message}` }))
    : annotations;
  showAnnotations([...publisher.warnings(), ...(publisher.annotated ? [] : placed)]);
  return report.summary.result;
}

/** Judges the checkout and tells GitHub. Whatever goes wrong, the result is never a pass. */
export async function runAction(): Promise<Result> {
  let publisher: Publisher | undefined;
  let label: string | undefined;
  try {
    const inputs = readInputs(eventName());
    const workflow = readWorkflow(inputs.repository);
    publisher = new Publisher(inputs, workflow);
    label = inputs.label;
    return await scanAndPublish(inputs, workflow, publisher);
  } catch (error) {
    if (!(error instanceof UsageError) && error instanceof Error) log(error.stack ?? '');
    const message = redact(messageOf(error));
    const text = formatFailure(message, label);
    annotate({ level: 'error', title: 'podgate could not run', message });
    setOutputs({ result: 'unchecked', errors: 0, warnings: 0, unchecked: 0 }, '');
    writeSummary(text);
    // An earlier run's green comment must not outlive this one.
    await publisher?.comment(text, true);
    showAnnotations(publisher?.warnings() ?? []);
    return 'unchecked';
  }
}
