// Follows actions-runner-controller 0.14: controllers/actions.github.com/resourcebuilder.go.

import type { Addon } from '../addons/addon.ts';
import { merged } from '../fields/merge.ts';
import { besideOperator, type Model, type PodDraft, type Resource } from './model.ts';

const addon: Addon = {
  name: 'actions-runner-controller',
  title: 'the Actions runner controller',
  version: '0.14',
  home: { namespace: 'arc-systems', serviceAccount: 'arc-gha-rs-controller' },
  image: /[/"' ]gha-runner-scale-set-controller[:@]/,
  chart: { name: /^gha-runner-scale-set-controller$/, publisher: /actions/ },
};

function pods(resource: Resource): PodDraft[] {
  const { name, spec } = resource;
  const template = spec.at('template');
  // With container hooks, each job gets a pod of its own at run time.
  if (JSON.stringify(template.value ?? '').includes('ACTIONS_RUNNER_CONTAINER_HOOKS')) resource.unpredictable();
  const listener = merged({ spec: { containers: [{ name: 'listener' }] } }, spec.at('listenerTemplate'));
  const { namespace, uncertainties = [] } = besideOperator(resource);
  return [
    { pod: template, through: 'Pod', name: `${name}-*-runner`, templatePath: ['spec', 'template'] },
    { pod: listener, through: 'Pod', role: 'the listener', name: `${name}-*-listener`, namespace, uncertainties },
  ];
}

export const actionsRunnerModel: Model = { addon, group: 'actions.github.com', kinds: ['AutoscalingRunnerSet'], pods };
