// How many pods a workload has at once, as far as its manifest says.

import { at, type Json, type Path } from '../../../base/json.ts';
import type { Manifest } from '../../../kube/manifest.ts';
import { isBuiltInWorkload } from '../../../workloads/templates.ts';

export interface Replicas {
  count: number;
  /** `steady` pods certainly run. `likely` ones are a guess, and `passing` ones end by themselves. */
  nature: 'steady' | 'likely' | 'passing';
  /** The field of the workload that sets the count. */
  path: Path;
  /** That field holds no number, such as a variable whose value is not known. */
  isUnknown?: boolean;
}

function counted(manifest: Manifest, path: Path, nature: Replicas['nature']): Replicas {
  const written = at(manifest.value, ...path) ?? 1;
  return typeof written === 'number' && Number.isSafeInteger(written)
    ? { count: Math.max(0, written), nature, path }
    : { count: 1, nature: nature === 'steady' ? 'likely' : nature, path, isUnknown: true };
}

function ofJob(manifest: Manifest, spec: Path): Replicas {
  const replicas = counted(manifest, [...spec, 'parallelism'], 'passing');
  const completions = at(manifest.value, ...spec, 'completions');
  const isSuspended = at(manifest.value, 'spec', 'suspend') === true;
  const most = isSuspended ? 0 : typeof completions === 'number' ? Math.floor(completions) : Infinity;
  return { ...replicas, count: Math.max(0, Math.min(replicas.count, most)) };
}

export function replicasOf(manifest: Manifest): Replicas {
  if (!isBuiltInWorkload(manifest)) return { count: 1, nature: 'likely', path: [] };
  switch (manifest.kind) {
    case 'PodTemplate':
      return { count: 0, nature: 'steady', path: [] };
    case 'Pod': {
      const ends = (at(manifest.value, 'spec', 'restartPolicy') ?? 'Always') !== 'Always';
      return { count: 1, nature: ends ? 'passing' : 'steady', path: [] };
    }
    // Only the cluster knows its nodes.
    case 'DaemonSet':
      return { count: 1, nature: 'likely', path: [] };
    case 'Job':
      return ofJob(manifest, ['spec']);
    case 'CronJob':
      return ofJob(manifest, ['spec', 'jobTemplate', 'spec']);
    default:
      return counted(manifest, ['spec', 'replicas'], 'steady');
  }
}

function scaled(value: Json | undefined, replicas: number): number {
  const text = `${value ?? '25%'}`;
  return text.endsWith('%') ? (Number.parseInt(text, 10) * replicas) / 100 : Number(text);
}

/** Undefined if a rollout starts no pod beyond the replicas. `stalls` if it may not stop an old one first. */
export function surgeOf({ kind, value }: Manifest, replicas: number): { stalls: boolean } | undefined {
  const strategy = at(value, 'spec', 'strategy');
  const isRolling = /^Rolling/.test(`${at(strategy, 'type') ?? 'Rolling'}`);
  if (!/^Deployment(?:Config)?$/.test(kind) || !isRolling || replicas === 0) return undefined;
  const options = at(strategy, kind === 'Deployment' ? 'rollingUpdate' : 'rollingParams');
  const surges = scaled(at(options, 'maxSurge'), replicas) > 0;
  return surges ? { stalls: scaled(at(options, 'maxUnavailable'), replicas) < 1 } : undefined;
}
