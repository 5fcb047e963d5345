import { join } from 'node:path';
import { stringify } from 'yaml';
import { folder, podgate } from '../../support/repo.ts';

const fileOf = ({ kind, metadata }) => `${[kind, metadata?.namespace, metadata?.name].filter(Boolean).join('.')}.yaml`;

/** A folder with each object in a file of its own, so that a finding's file names its object. */
export function layOut(objects, files = {}) {
  const text = (object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false });
  // One that nothing names exempts no one.
  const admission = objects.find(({ kind }) => kind === 'AdmissionConfiguration');
  const named = admission && {
    '.podgate.yaml': `admissionConfiguration: ${fileOf(admission)}\n${files['.podgate.yaml'] ?? ''}`,
  };
  return folder({ ...Object.fromEntries(objects.map((object) => [fileOf(object), text(object)])), ...files, ...named });
}

export function sourceOf(root, object) {
  return join(root, fileOf(object));
}

export function clusterFlags({ minor, psp, admission }) {
  const engines = [psp && 'psp', minor >= 23 && 'psa'].filter(Boolean).join();
  return ['--cluster', `kubernetes@1.${minor}`, '--engines', engines, ...(admission ? [] : ['--level', 'privileged'])];
}

export async function scan(root, plane, flags = ['--no-fixes']) {
  const { stdout, stderr } = await podgate(root, ['scan', '--format', 'json', ...flags, ...clusterFlags(plane)]);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Whether podgate says that the API refuses an object outright. */
export function refusedByApi({ findings }) {
  const invalid = findings.filter(({ rule, severity }) => rule === 'kube/invalid' && severity === 'error');
  const files = new Set(invalid.map(({ file }) => file));
  return (object) => files.has(fileOf(object));
}

/** The server lists policies in no fixed order, so a PSP refusal is compared as the set of its errors, with repeats. */
function pspErrors(message) {
  const [, opening, errors] = /^(.*?)\[(.*)\]$/s.exec(message) ?? [];
  return errors
    ? [opening, ...errors.split(/ (?=(?:spec|pod)\.\S+: (?:Invalid value|Forbidden|Required value))/).sort()]
    : [message];
}

/** The report's entry, in the terms of what the server was seen to do. */
function predicted({ admitted, psp, psa }, isInvalid, seen) {
  // PSP precedes the validation of a pod, but not that of its template, so either may come first.
  if (psp?.allowed === false && !(isInvalid && seen.stage === 'invalid'))
    return { stage: 'psp', errors: pspErrors(psp.message), admitted };
  if (isInvalid) return { stage: 'invalid', admitted };
  if (psa?.allowed === false) return { stage: 'psa', message: psa.message, warning: psa.warning, admitted };
  return { stage: 'admitted', policy: psp?.policy, warning: psa?.warning, admitted };
}

function observed({ stage, message, warning, policy }) {
  const details = {
    invalid: {},
    psp: { errors: stage === 'psp' && pspErrors(message) },
    psa: { message, warning },
    admitted: { policy, warning },
  };
  return { stage, ...details[stage], admitted: stage === 'admitted' };
}

export function disagreements(report, workloads, outcomes) {
  const [entries, isRefused] = [new Map(report.workloads.map((entry) => [entry.name, entry])), refusedByApi(report)];
  return workloads.flatMap((workload, index) => {
    const [{ name, namespace }, seen] = [workload.metadata, outcomes[index]];
    const isInvalid = isRefused(workload) || isRefused({ kind: 'Namespace', metadata: { name: namespace } });
    const [server, podgate] = [observed(seen), entries.has(name) && predicted(entries.get(name), isInvalid, seen)];
    if (JSON.stringify(server) === JSON.stringify(podgate)) return [];
    const findings = report.findings.filter(({ file }) => file === fileOf(workload)).map(({ message }) => message);
    return { workload: JSON.stringify(workload), server: { ...server, said: seen.message }, podgate, findings };
  });
}

/** A refused role or binding is reported only if it concerns a policy; its effect shows in the verdicts. */
export function stateDisagreements(report, objects, refused) {
  const isRefused = refusedByApi(report);
  return objects
    .filter((object) =>
      isRefused(object) ? !refused.has(object) : refused.has(object) && !object.kind.includes('Role'),
    )
    .map((object) => ({ object: JSON.stringify(object), server: refused.get(object) ?? 'accepts it' }));
}
