// The last stage. Decides the result, once: every output form only renders what this returns.

import type { Severity } from '../admission/violation.ts';
import type { FailOn } from '../config/config.ts';
import type { Finding, Report, Summary } from '../report/report.ts';
import type { ReportBody } from './report/report.ts';

/** @param fixed how many errors of the base are gone. */
export function gate(body: ReportBody, failOn: FailOn, fixed: number): Report {
  const { findings, workloads, unchecked, units } = body;
  const count = (status: Finding['status'], severity?: Severity): number =>
    findings.filter((one) => one.status === status && (!severity || one.severity === severity)).length;
  const errors = count('new', 'error');
  const warnings = count('new', 'warning');
  const fails = failOn !== 'never' && errors + (failOn === 'warning' ? warnings : 0) > 0;
  const isIncomplete = unchecked.some(({ status, severity }) => status === 'new' && severity === 'error');
  const summary: Summary = {
    result: isIncomplete ? 'unchecked' : fails ? 'failed' : 'passed',
    failOn,
    units: units.length,
    workloads: workloads.length,
    refused: workloads.filter(({ admitted }) => !admitted).length,
    errors,
    warnings,
    notices: count('new', 'notice'),
    existing: count('existing'),
    waived: count('waived'),
    fixed,
    ...(workloads.some(({ server }) => server) && {
      confirmed: workloads.filter(({ server }) => server?.confirmed).length,
    }),
    unchecked: unchecked.length,
  };
  return { version: 1, summary, ...body };
}
