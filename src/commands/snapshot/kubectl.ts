// Lists a cluster's objects through the user's own kubectl. It only reads, and never asks for Secrets.

import { UsageError } from '../../base/errors.ts';
import { at, type Json, listAt, objectAt, stringAt } from '../../base/json.ts';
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
  /** Told of each kind that is left out. */
  onWarning?(message: string): void;
}

/** kubectl ran, and failed. */
export class KubectlError extends UsageError {}

export interface Resource {
  apiVersion: string;
  kind: string;
  plural: string;
}

const MAX_OUTPUT = 500 * 1024 * 1024;
const PAGE_SIZE = 2000;

/** @param list the field that the answer must have. Anything else would pass for an empty cluster. */
async function get(what: string, flags: string[], list: string, options: SnapshotOptions): Promise<Json> {
  const { context, timeoutSeconds = 300 } = options;
  const kubectl = findProgram('kubectl') ?? findProgram('oc');
  if (!kubectl) throw new UsageError('kubectl is not on PATH');
  const { ok, stdout, stderr } = await run(kubectl, ['get', ...flags, ...(context ? [`--context=${context}`] : [])], {
    cwd: process.cwd(),
    env: process.env,
    name: 'kubectl',
    seconds: timeoutSeconds,
    outputBytes: MAX_OUTPUT,
  });
  if (!ok) throw new KubectlError(`kubectl get ${what} failed: ${stderr.trim().split('\n').at(-1)}`);
  let answer: Json;
  try {
    answer = JSON.parse(stdout.toString());
  } catch {
    throw new UsageError(`kubectl get ${what} printed no JSON`);
  }
  if (!Array.isArray(at(answer, list))) throw new UsageError(`kubectl get ${what} printed JSON that is no list`);
  return answer;
}

function manifestsOf(what: string, items: readonly Json[]): Manifest[] {
  return items.map((item) => {
    const manifest = unwritten(item);
    if (!manifest?.name) throw new UsageError(`kubectl get ${what} listed something that is no Kubernetes object`);
    return manifest;
  });
}

export async function listResource(resource: string, options: SnapshotOptions): Promise<Manifest[]> {
  const answer = await get(resource, [resource, '--all-namespaces', '--output=json'], 'items', options);
  return manifestsOf(resource, listAt(answer, 'items'));
}

function pathOf(apiVersion: string): string {
  return apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
}

/** Undefined for a kind that the cluster does not serve in namespaces. */
export async function findResource(
  apiVersion: string,
  kind: string,
  options: SnapshotOptions,
): Promise<Resource | undefined> {
  const plural = listAt(await get(apiVersion, ['--raw', pathOf(apiVersion)], 'resources', options), 'resources')
    .filter((one) => at(one, 'kind') === kind && at(one, 'namespaced') === true)
    .map((one) => stringAt(one, 'name') ?? '')
    .find((name) => /^[a-z0-9-]+$/.test(name));
  return plural ? { apiVersion, kind, plural } : undefined;
}

/** `kubectl get` holds a whole list before it prints any, so a list that can be huge is asked for page by page. */
export async function* pagesOf(
  { apiVersion, kind, plural }: Resource,
  options: SnapshotOptions,
): AsyncGenerator<Manifest[]> {
  const scopes = [...new Set(options.namespaces)].map((name) => `/namespaces/${encodeURIComponent(name)}`);
  for (const scope of scopes.length > 0 ? scopes : ['']) {
    let next: string | undefined;
    do {
      const query = new URLSearchParams({ limit: `${PAGE_SIZE}`, ...(next && { continue: next }) });
      const page = await get(plural, ['--raw', `${pathOf(apiVersion)}${scope}/${plural}?${query}`], 'items', options);
      // The items of a raw list do not name their kind.
      yield manifestsOf(
        plural,
        listAt(page, 'items').map((item) => ({ apiVersion, kind, ...objectAt(item) })),
      );
      next = stringAt(page, 'metadata', 'continue');
    } while (next);
  }
}
