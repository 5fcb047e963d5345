// Every operator that has a model.

import { unique } from '../../base/collections.ts';
import type { Addon } from '../addons/addon.ts';
import { actionsRunnerModel } from './actions-runner.ts';
import { agonesModel } from './agones.ts';
import { argoWorkflowsModel } from './argo-workflows/model.ts';
import { certManagerModel } from './cert-manager.ts';
import { cloudNativePgModel } from './cloudnative-pg.ts';
import { flinkModel, sparkModel } from './data-jobs.ts';
import { ECK_MODELS } from './eck.ts';
import { EMBEDDING_MODELS } from './embedded-templates.ts';
import { envoyGatewayModel } from './gateways/envoy.ts';
import { istioGatewayModel } from './gateways/istio.ts';
import { knativeModel } from './knative.ts';
import type { Model } from './model.ts';
import { NODE_MODELS } from './node-kinds.ts';
import { openTelemetryModel } from './opentelemetry.ts';
import { prometheusModel } from './prometheus.ts';
import { rabbitMqModel } from './rabbitmq.ts';
import { rayModel } from './ray.ts';
import { strimziModel } from './strimzi.ts';
import { tektonModel } from './tekton/model.ts';
import { volSyncModel } from './volsync.ts';

export const MODELS: readonly Model[] = [
  prometheusModel,
  cloudNativePgModel,
  argoWorkflowsModel,
  tektonModel,
  strimziModel,
  ...ECK_MODELS,
  openTelemetryModel,
  knativeModel,
  rabbitMqModel,
  volSyncModel,
  certManagerModel,
  actionsRunnerModel,
  envoyGatewayModel,
  istioGatewayModel,
  rayModel,
  agonesModel,
  sparkModel,
  flinkModel,
  ...EMBEDDING_MODELS,
  ...NODE_MODELS,
];

export const OPERATORS: readonly Addon[] = unique(MODELS.map(({ addon }) => addon));
