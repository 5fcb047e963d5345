// The containers of Istio's templates. Follows Istio 1.30: istio-discovery/files/{injection,gateway-injection}-template.yaml.

import { VOLUME_SHAPE } from '../../../kube/template.ts';
import type { AddonSettings } from '../../../workloads/addons/settings.ts';
import { embedded } from '../../../workloads/fields/embedded.ts';
import { ABSENT, built, type Draft } from '../../../workloads/fields/field.ts';
import { NON_ROOT, READ_ONLY } from '../../../workloads/operators/contexts.ts';
import type { AdmissionContext } from '../../context.ts';
import { lastId } from '../../scc/allocation.ts';
import { conformed, emptyDirs, type InjectionRequest, tokenVolume } from '../injector.ts';

const DEFAULT_ID = 1337;

/** What the pod's annotations and the mesh's settings come to. */
export interface ProxyOptions {
  mode: string | undefined;
  bindsLowPorts: boolean;
  tracesIptables: boolean;
  isNative: boolean;
  holds: boolean;
  runAsUser: number;
  runAsGroup: number;
}

/** On OpenShift, the top of the namespace's ranges. */
function proxyIds({ cluster, namespace }: AdmissionContext): Pick<ProxyOptions, 'runAsUser' | 'runAsGroup'> {
  if (!cluster.platform.openshift) return { runAsUser: DEFAULT_ID, runAsGroup: DEFAULT_ID };
  const { uids, groups = uids } = namespace.allocation;
  return { runAsUser: lastId(uids), runAsGroup: lastId(groups) };
}

export function proxyOptions({ onPod, settings, context }: InjectionRequest): ProxyOptions {
  const annotation = (name: string): string | undefined => onPod('annotations', `sidecar.istio.io/${name}`)?.value;
  const config = embedded(built(onPod('annotations', 'proxy.istio.io/config')?.value)) ?? ABSENT;
  const native = settings.get('nativeSidecars').text;
  const isNativeByDefault =
    native === 'auto' ? settings.since('1.27') && context.cluster.platform.server.minor >= 33 : native === 'true';
  return {
    mode: annotation('interceptionMode') ?? config.at('interceptionMode').text ?? settings.get('interceptionMode').text,
    bindsLowPorts: (annotation('capNetBindService') ?? `${settings.isOn('capNetBindService')}`) === 'true',
    tracesIptables: config.at('proxyMetadata', 'IPTABLES_TRACE_LOGGING').text === 'true',
    isNative: (annotation('nativeSidecar') || `${isNativeByDefault}`) !== 'false',
    holds:
      config.at('holdApplicationUntilProxyStarts').value === true || settings.isOn('holdApplicationUntilProxyStarts'),
    ...proxyIds(context),
  };
}

function commonContext(settings: AddonSettings, add: string[]): Record<string, Draft> {
  const privileged = settings.get('privileged');
  const profile = settings.since('1.28') ? settings.get('seccompProfile') : ABSENT;
  return {
    allowPrivilegeEscalation: privileged,
    privileged,
    capabilities: { add: add.length > 0 ? add : undefined, drop: ['ALL'] },
    seccompProfile: profile.keys.length > 0 ? profile : undefined,
  };
}

const ROOT = { runAsNonRoot: false, runAsUser: 0 };

export function istioInit({ mode, runAsUser, runAsGroup }: ProxyOptions, settings: AddonSettings): Draft {
  if (!settings.isOn('cni')) {
    const context = commonContext(settings, ['NET_ADMIN', 'NET_RAW']);
    const securityContext = { ...context, ...ROOT, runAsGroup: 0, readOnlyRootFilesystem: false };
    return built({ name: 'istio-init', securityContext }).noting(() => ({ cure: settings.change('cni', true) }));
  }
  const ids = mode === 'TPROXY' ? { runAsUser: DEFAULT_ID, runAsGroup: DEFAULT_ID } : { runAsUser, runAsGroup };
  return {
    name: 'istio-validation',
    securityContext: { ...commonContext(settings, []), ...READ_ONLY, ...NON_ROOT, ...ids },
  };
}

export function istioProxy(
  { mode, bindsLowPorts, tracesIptables, runAsUser, runAsGroup }: ProxyOptions,
  settings: AddonSettings,
): Draft {
  const add = [...(mode === 'TPROXY' ? ['NET_ADMIN'] : []), ...(bindsLowPorts ? ['NET_BIND_SERVICE'] : [])];
  const user = add.length > 0 ? { ...ROOT, runAsGroup: DEFAULT_ID } : { ...NON_ROOT, runAsUser, runAsGroup };
  const tracing = {
    ...commonContext(settings, ['NET_ADMIN']),
    ...ROOT,
    runAsGroup,
    privileged: true,
    allowPrivilegeEscalation: true,
  };
  const context = tracesIptables ? tracing : { ...commonContext(settings, add), ...user };
  return { name: 'istio-proxy', securityContext: { ...context, ...READ_ONLY } };
}

export function istioVolumes({ onPod, settings }: InjectionRequest): Draft[] {
  const own = embedded(built(onPod('annotations', 'sidecar.istio.io/userVolume')?.value)) ?? ABSENT;
  return [
    ...emptyDirs('workload-socket', 'credential-socket', 'workload-certs', 'istio-envoy', 'istio-data'),
    { name: 'istio-podinfo', downwardAPI: {} },
    tokenVolume('istio-token'),
    { name: 'istiod-ca-cert', configMap: {} },
    settings.isOn('mountMtlsCerts') && { name: 'istio-certs', secret: {} },
    ...own.keys.map((name) => conformed(own.at(name).with({ name }), VOLUME_SHAPE)),
  ];
}
