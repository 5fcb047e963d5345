// Lists a cluster's objects through the user's own kubectl. It only reads, and never asks for Secrets.

import { UsageError } from '../../base/errors.ts';
import { listAt } from '../../base/json.ts';
import { unwritten } from '../../cluster/definitions.ts';
import { findProgram, run } from '../../host/run.ts';
import type { Manifest } from '../../kube/manifest.ts';

export interface SnapshotOptions {
  /** A kubeconfig context. Default: the current one. */
  context?: string;
  timeoutSeconds?: number;
  /** Records the pods that run, in place of Namespaces, policies and grants. */
  pods?: boolean;
  /** With `pods`: only those of these namespaces. */
  namespaces?: readonly string[];
}

/** A resource's objects, or why kubectl gave none. */
export type Listing = { objects: Manifest[]; error?: undefined } | { error: string };

const MOST_OUTPUT = 500 * 1024 * 1024;

export async function listResource(
  resource: string,
  { context, timeoutSeconds = 300 }: SnapshotOptions,
  namespace?: string,
): Promise<Listing> {
  const kubectl = findProgram('kubectl') ?? findProgram('oc');
  if (!kubectl) throw new UsageError('kubectl is not on PATH');
  const scope = namespace === undefined ? '--all-namespaces' : `--namespace=${namespace}`;
  const args = ['get', resource, scope, '--output=json', ...(context ? [`--context=${context}`] : [])];
  const { ok, stdout, stderr } = await run(kubectl, args, {
    cwd: process.cwd(),
    env: process.env,
    name: 'kubectl',
    seconds: timeoutSeconds,
    outputBytes: MOST_OUTPUT,
  });
  if (!ok) return { error: `kubectl get ${resource} failed: ${stderr.trim().split('\n').at(-1)}` };
  return { objects: listAt(JSON.parse(stdout.toString()), 'items').flatMap((item) => unwritten(item) ?? []) };
}
