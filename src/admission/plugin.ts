// The seam between the admission chain and what runs in it.

import type { JsonObject } from '../base/json.ts';
import type { Cluster, Engine } from '../cluster/cluster.ts';
import type { Definition } from '../cluster/definitions.ts';
import type { Platform } from '../cluster/platform.ts';
import type { RegisteredKind } from '../kube/kinds.ts';
import type { Pod } from '../kube/pod.ts';
import type { PodTemplate } from '../kube/template.ts';
import type { Choose } from '../workloads/addons/replay.ts';
import type { Workload } from '../workloads/pod-source.ts';
import type { AdmissionContext } from './context.ts';
import type { Injection } from './injectors/injection.ts';
import type { EngineResult } from './results.ts';
import type { Rule } from './rule.ts';
import type { Decision } from './shared/attempt.ts';
import type { Cause, Violation } from './violation.ts';

export interface AdmissionRequest {
  /** The whole pod, as it reaches this plugin. A plugin that changes it returns a copy. */
  pod: Pod;
  /** The pod as it was written, with the object that it comes from. */
  template: PodTemplate;
  /** Its namespace, its creator, and the cluster's objects as its unit sees them. */
  context: AdmissionContext;
  /** Picks a value for a setting that is not known. */
  choose: Choose;
  /** The pod's owner as a webhook left it, if one has seen it. */
  mutatedOwner?: JsonObject;
}

/** A mutation that could not be worked out, and may prevent some refusals. */
export interface UnknownMutation {
  /** Completes "that depends on". */
  about: string;
  concerns(violation: Violation): boolean;
}

/** Who changed a pod, for the findings on the fields that it set. */
export interface Mutator {
  /** Such as `SCC "restricted-v2"`. */
  label: string;
  causes: Cause[];
}

export interface AdmissionResponse {
  /** False in a mutating plugin ends admission, as it does on the server. */
  allowed: boolean;
  /** The pod as the plugin left it. The paths of its violations are in this one. */
  pod: Pod;
  violations: Violation[];
  /** What the report says of the workload, under the name of the plugin's engine. */
  result?: EngineResult;
  mutator?: Mutator;
  mutatedOwner?: JsonObject;
  unknownMutations?: readonly UnknownMutation[];
  /** For PSP and SCC: each policy's try. */
  decision?: Decision;
  /** For the webhooks: what each did. */
  injections?: readonly Injection[];
}

/** What `--engines` switches on and off. Several plugins may share one. */
export interface EngineSwitch {
  name: Engine;
  /** Default: on every platform. */
  canRun?(platform: Platform): boolean;
  /** Whether it runs when no engines are named. Default: wherever it can. */
  isDefault?(platform: Platform, definitions: readonly Definition[]): boolean;
}

export interface AdmissionPlugin {
  /** The server's name for it. */
  id: string;
  /**
   * A policy engine rewrites first, since it changes the workload before there is a pod. Webhooks inject after the
   * built-in plugins have mutated, and both earlier phases then run once more.
   */
  phase: 'rewrite' | 'mutate' | 'inject' | 'validate';
  /** Without one it runs on every cluster. */
  engine?: EngineSwitch;
  /** The objects that it reads, besides the pod. It finds them with `objectsOf` and `objectNamed`. */
  kinds: readonly RegisteredKind[];
  /**
   * Those of its kinds that could change a verdict on these workloads, given the objects that are rendered so far.
   * A partial scan renders whatever may hold one. Default: all of them.
   */
  kindsFor?(workloads: readonly Workload[], rendered: readonly Workload[]): readonly RegisteredKind[];
  /** The keys, of any object, under which a value that the scan cannot know leaves its verdict open. */
  decisiveKeys?: RegExp;
  rules: readonly Rule[];
  /** Answers in the order of the requests. It gets together all that wait for it on one cluster. */
  run(requests: readonly AdmissionRequest[], cluster: Cluster): AdmissionResponse[] | Promise<AdmissionResponse[]>;
}

/** For a plugin that gains nothing from a batch. */
export function oneByOne(answer: (request: AdmissionRequest) => AdmissionResponse): AdmissionPlugin['run'] {
  return (requests) => requests.map((request) => answer(request));
}
