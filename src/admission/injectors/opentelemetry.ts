// Follows the OpenTelemetry operator 0.158: internal/instrumentation/{annotation,sdk,golang}.go and pkg/sidecar/pod.go.

import { uniqueBy } from '../../base/collections.ts';
import { CONTAINER_CONTEXT_SHAPE, CONTAINER_SHAPE, VOLUME_SHAPE } from '../../kube/template.ts';
import { ABSENT, built, type Field, fieldIn } from '../../workloads/fields/field.ts';
import { orElse } from '../../workloads/fields/merge.ts';
import { lookedUp } from '../../workloads/operators/model.ts';
import { collectorContainer, OPENTELEMETRY } from '../../workloads/operators/opentelemetry.ts';
import {
  conformed,
  emptyDirs,
  type Injected,
  type InjectionRequest,
  type Injector,
  listIn,
  type Mark,
  volumesWith,
  withLists,
} from './injector.ts';

const GROUP = 'opentelemetry.io';
const PREFIX = 'instrumentation.opentelemetry.io/';
const SIDECAR = 'sidecar.opentelemetry.io/inject';
const AGENT = 'opentelemetry-auto-instrumentation';
const CLONE = 'otel-agent-source-container-clone';

/** The init containers of each language but Go, which gets a sidecar. */
const LANGUAGES: Record<string, string[]> = {
  ...Object.fromEntries(['java', 'nodejs', 'python', 'dotnet'].map((language) => [language, [`${AGENT}-${language}`]])),
  'apache-httpd': [CLONE, 'otel-agent-attach-apache'],
  nginx: [CLONE, 'otel-agent-attach-nginx'],
};

/** The pod's annotation wins, except that its `true` yields to a name on the Namespace. */
function asked({ onPod, onNamespace }: InjectionRequest, key: string): Mark | undefined {
  const own = onPod('annotations', key);
  const inherited = onNamespace('annotations', key);
  const yields =
    !own?.value || (/^true$/i.test(own.value) && inherited?.value && !/^(?:false|true)$/i.test(inherited.value));
  const mark = yields ? inherited : own;
  return mark?.value && !/^false$/i.test(mark.value) ? mark : undefined;
}

/** The specs that an annotation could mean. The operator injects nothing unless it is exactly one. */
function candidates({ value }: Mark, kind: string, { around, context }: InjectionRequest): Field[] {
  const [name = '', namespace = context.request.namespace] = value.split('/').toReversed();
  const type = `${GROUP}/${kind}`;
  const found = /^true$/i.test(value)
    ? around.all(type, context.request.namespace)
    : [around.find(type, namespace, name)];
  return found.flatMap((one) => (one ? fieldIn(one.manifest).at('spec') : []));
}

function withInitContainers(pod: Field, language: string, instrumentation: Field, request: InjectionRequest): Field {
  const wanted = (
    asked(request, `${PREFIX}${language}-container-names`) ?? asked(request, `${PREFIX}container-names`)
  )?.value.split(',')[0];
  const target =
    pod.at('spec', 'containers').named(wanted) ??
    pod.at('spec', 'initContainers').named(wanted) ??
    pod.at('spec', 'containers', 0);
  const own = conformed(instrumentation.at('initContainerSecurityContext'), CONTAINER_CONTEXT_SHAPE);
  const securityContext = own.isSet ? own : request.settings.since('0.82') ? target.at('securityContext') : undefined;
  const resources = orElse(
    instrumentation.at(language, 'resources'),
    instrumentation.at(language, 'resourceRequirements'),
  );
  const added = (LANGUAGES[language] ?? []).map((name) => ({ name, securityContext, resources }));
  return withLists(pod, {
    initContainers: uniqueBy(built([...listIn(pod, 'initContainers'), ...added]).items, (one) => one.at('name').text),
    volumes: volumesWith(pod, emptyDirs(`${AGENT}-${language}`)),
  });
}

function withGoAgent(pod: Field, instrumentation: Field, request: InjectionRequest): Field {
  const hasTarget =
    request.onPod('annotations', `${PREFIX}otel-go-auto-target-exe`) ??
    instrumentation.at('go', 'env').named('OTEL_GO_AUTO_TARGET_EXE');
  if (!hasTarget || pod.at('spec', 'shareProcessNamespace').value === false || !request.settings.isOn('go')) return pod;
  const securityContext = orElse(conformed(instrumentation.at('go', 'securityContext'), CONTAINER_CONTEXT_SHAPE), {
    privileged: true,
    runAsUser: 0,
  });
  const volume = { name: 'kernel-debug', hostPath: { path: '/sys/kernel/debug' } };
  const agent = {
    name: AGENT,
    securityContext,
    volumeMounts: [{ name: volume.name, mountPath: volume.hostPath.path }],
  };
  return withLists(pod, { containers: [...listIn(pod, 'containers'), agent], volumes: volumesWith(pod, [volume]) });
}

function withCollector(pod: Field, collector: Field, { settings, context }: InjectionRequest): Field {
  const container = conformed(built(collectorContainer(collector)).with(collector.pick('resources')), CONTAINER_SHAPE);
  const isNative = settings.since('0.132') && context.cluster.platform.server.minor >= 29;
  const init = collector.at('initContainers').items.map((one) => conformed(one, CONTAINER_SHAPE));
  return withLists(pod, {
    initContainers: [
      ...listIn(pod, 'initContainers'),
      ...init,
      isNative && container.with({ restartPolicy: 'Always' }),
    ],
    containers: [...listIn(pod, 'containers'), !isNative && container],
    volumes: volumesWith(
      pod,
      collector.at('volumes').items.map((one) => conformed(one, VOLUME_SHAPE)),
    ),
  });
}

const KEYS = [SIDECAR, ...[...Object.keys(LANGUAGES), 'go'].map((language) => `${PREFIX}inject-${language}`)];

function inject(request: InjectionRequest): Injected {
  let { pod } = request;
  let uncertainty: string | undefined;
  const has = (name: string): boolean =>
    ['initContainers', 'containers'].some((list) => pod.at('spec', list).named(name));
  for (const key of KEYS) {
    const mark = asked(request, key);
    if (!mark) continue;
    if (key === SIDECAR) {
      const [collector, other] = candidates(mark, 'OpenTelemetryCollector', request).filter(
        (one) => one.at('mode').text === 'sidecar',
      );
      if (!collector) uncertainty = 'a sidecar OpenTelemetryCollector that the scan does not hold';
      if (collector && !other && !has('otc-container')) pod = withCollector(pod, collector, request);
      continue;
    }
    const language = key.slice(`${PREFIX}inject-`.length);
    const [found, other] = candidates(mark, 'Instrumentation', request);
    if (other || (language === 'nginx' && !request.settings.isOn('nginx'))) continue;
    if (!found) uncertainty = 'an Instrumentation that the scan does not hold';
    if (language !== 'go') pod = withInitContainers(pod, language, found ?? ABSENT, request);
    else if (!has(AGENT)) pod = withGoAgent(pod, found ?? ABSENT, request);
  }
  return { pod, uncertainty };
}

export const openTelemetryInjector: Injector = {
  addon: OPENTELEMETRY,
  keys: {
    annotations:
      /^(?:instrumentation\.opentelemetry\.io\/(?:inject-.*|.*container-names|otel-go-auto-target-exe)|sidecar\.opentelemetry\.io\/inject)$/,
  },
  adds: /^(?:opentelemetry-auto-instrumentation.*|otel-agent-(?:source-container-clone|attach-.*)|otc-container)$/,
  mode: 'version',
  // The operator completes an Instrumentation with defaults that differ by language and release.
  unsized: /^(?!otc-container$)/,
  reads: lookedUp(GROUP, 'Instrumentation', 'OpenTelemetryCollector'),
  optIn: (request) => KEYS.map((key) => asked(request, key)).findLast(Boolean)?.cause,
  inject,
};
