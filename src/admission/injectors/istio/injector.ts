// Lays Istio's templates over a pod. Follows Istio 1.30: pkg/kube/inject/{inject,webhook}.go.

import type { Json } from '../../../base/json.ts';
import { POD_CONTEXT_SHAPE } from '../../../kube/template.ts';
import { ABSENT, built, type Draft, type Field } from '../../../workloads/fields/field.ts';
import { merged } from '../../../workloads/fields/merge.ts';
import { gatewayPodContext } from '../../../workloads/operators/gateways/istio.ts';
import { ISTIO, PROXY_RESOURCES } from '../../../workloads/operators/istio-settings.ts';
import {
  conformed,
  emptyDirs,
  type Injected,
  type InjectionRequest,
  type Injector,
  listIn,
  type Sizing,
  settingCause,
  sizedBy,
  volumesWith,
  withLists,
} from '../injector.ts';
import { istioOptIn } from './opt-in.ts';
import { istioInit, istioProxy, istioVolumes, type ProxyOptions, proxyOptions } from './sidecar.ts';

const PROXY = 'istio-proxy';

const sizing: Sizing = {
  annotation: (bound, resource) =>
    `sidecar.istio.io/proxy${resource === 'cpu' ? 'CPU' : 'Memory'}${bound === 'limits' ? 'Limit' : ''}`,
  setting: 'resources',
  isReplaced: true,
};

function isNamed(...names: string[]): (container: Field) => boolean {
  return (container) => names.includes(container.at('name').text ?? '');
}

function containersIn(pod: Field): Field[] {
  return [...listIn(pod, 'containers'), ...listIn(pod, 'initContainers')];
}

/** On OpenShift, a user that the pod's own proxy shares with the application is taken to come from the SCC, and goes. */
function ownProxy({ pod, context }: InjectionRequest): Field | undefined {
  const all = containersIn(pod);
  const proxy = all.find(isNamed(PROXY));
  const userOf = (container: Field | undefined): Json | undefined =>
    container?.at('securityContext', 'runAsUser').value;
  const application = all.findLast(
    (one) => !isNamed(PROXY, 'istio-init', 'istio-validation')(one) && userOf(one) !== undefined,
  );
  if (!proxy || !context.cluster.platform.openshift || (userOf(proxy) ?? 0) !== (userOf(application) ?? 0))
    return proxy;
  return proxy.with({
    securityContext: proxy.at('securityContext').with({ runAsUser: undefined, runAsGroup: undefined }),
  });
}

/** The pod's own container of that name overrides the template's, unless an earlier injection put it there. */
function overridden(template: Draft, own: Field | undefined, { onPod }: InjectionRequest): Field {
  return onPod('annotations', 'sidecar.istio.io/status') ? merged(own, template) : merged(template, own);
}

function withSidecar(request: InjectionRequest, options: ProxyOptions): Field {
  const { pod, settings } = request;
  const own = ownProxy(request);
  const ownContext = own?.at('securityContext') ?? ABSENT;
  const isTransparent = options.mode === 'TPROXY';
  const resources = sizedBy(
    sizing,
    (key) => request.onPod('annotations', key),
    // Helm merges the user's values into the chart's own.
    (bound, resource) => merged(PROXY_RESOURCES, settings.get('resources')).at(bound, resource),
  );
  const merging = overridden(built(istioProxy(options, settings)).with({ resources }), own, request);
  const proxy = isTransparent ? merged(merging, { securityContext: { runAsUser: 0 } }) : merging;
  const template = built(options.mode === 'NONE' ? undefined : built(istioInit(options, settings)).with({ resources }));
  const name = template.at('name').text ?? '';
  const isValidation = name === 'istio-validation';
  const carried =
    isValidation && !isTransparent ? { securityContext: ownContext.pick('runAsUser', 'runAsGroup') } : undefined;
  const init = template.isSet && merged(overridden(template, containersIn(pod).find(isNamed(name)), request), carried);
  const others = (list: string): Field[] => listIn(pod, list).filter((one) => !isNamed(PROXY, name)(one));
  const { isNative } = options;
  return withLists(pod, {
    initContainers:
      isNative || isValidation
        ? [init, isNative && proxy.with({ restartPolicy: 'Always' }), ...others('initContainers')]
        : [...others('initContainers'), init],
    containers: [!isNative && options.holds && proxy, ...others('containers'), !isNative && !options.holds && proxy],
    volumes: volumesWith(pod, istioVolumes(request)),
  });
}

/** For the templates that complete a proxy and add no init container. */
function withProxy(request: InjectionRequest, securityContext: Draft): Field {
  const { pod } = request;
  const proxy = overridden({ name: PROXY, securityContext }, ownProxy(request), request);
  const containers = [...listIn(pod, 'containers').filter((one) => !isNamed(PROXY)(one)), proxy];
  return withLists(pod, { containers, volumes: volumesWith(pod, istioVolumes(request)) });
}

const TEMPLATES = new Map<string, (request: InjectionRequest, options: ProxyOptions) => Field>([
  ['sidecar', withSidecar],
  [
    'gateway',
    (request, { runAsUser, runAsGroup }) => {
      const pod = withProxy(request, { runAsUser, runAsGroup });
      const own = conformed(gatewayPodContext(request.settings, false), POD_CONTEXT_SHAPE);
      return withLists(pod, { securityContext: merged(pod.at('spec', 'securityContext'), own) });
    },
  ],
  ['grpc-agent', (request) => withProxy(request, undefined)],
  [
    'grpc-simple',
    ({ pod }) =>
      withLists(pod, {
        initContainers: [{ name: 'grpc-bootstrap-init' }, ...listIn(pod, 'initContainers')],
        volumes: volumesWith(pod, emptyDirs('grpc-io-proxyless-bootstrap')),
      }),
  ],
]);

function inject(request: InjectionRequest): Injected {
  const { settings, onPod } = request;
  const namesIn = (setting: string): string[] => settings.get(setting).items.flatMap(({ text }) => text ?? []);
  const asked = onPod('annotations', 'inject.istio.io/templates')?.value.split(',') ?? namesIn('defaultTemplates');
  const names = asked.length > 0 ? asked.map((name) => name.trim()) : ['sidecar'];
  const options = proxyOptions(request);
  const pod = names.reduce(
    (current, name) => TEMPLATES.get(name)?.({ ...request, pod: current }, options) ?? current,
    request.pod,
  );
  const custom = names.find((name) => !TEMPLATES.has(name) || namesIn('customTemplates').includes(name));
  const hasInit = names.includes('sidecar') && options.mode !== 'NONE';
  return {
    pod,
    causes: [
      hasInit && !settings.isOn('cni')
        ? settingCause(settings, 'cni', "Istio's CNI plugin is off; with it, no istio-init is needed")
        : undefined,
      ...['interceptionMode', 'capNetBindService', 'userVolume'].map(
        (key) => onPod('annotations', `sidecar.istio.io/${key}`)?.cause,
      ),
    ],
    uncertainty: custom !== undefined && `Istio's template "${custom}", which is not upstream's`,
  };
}

export const istioInjector: Injector = {
  addon: ISTIO,
  keys: {
    labels: /^(?:istio-injection|istio\.io\/rev|sidecar\.istio\.io\/inject)$/,
    annotations:
      /^(?:sidecar\.istio\.io\/(?:inject|interceptionMode|capNetBindService|nativeSidecar|userVolume|status)|inject\.istio\.io\/templates|proxy\.istio\.io\/config)$/,
  },
  adds: /^(?:istio-(?:proxy|init|validation)|grpc-bootstrap-init)$/,
  mode: 'cni',
  sizing,
  unsized: /^grpc-bootstrap-init$/,
  selectors: ['enableNamespacesByDefault', 'neverInjectSelector', 'alwaysInjectSelector'],
  optIn: istioOptIn,
  inject,
};
