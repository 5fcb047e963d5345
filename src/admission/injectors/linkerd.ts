// Follows Linkerd edge-26.8: pkg/inject/{inject,report}.go, charts/patch/templates/patch.json and
// charts/partials/templates/_{proxy,proxy-init,network-validator,debug}.tpl.

import { CONTAINER_CONTEXT_SHAPE } from '../../kube/template.ts';
import { type Addon, booleanOf, configMap, onlySet, type Shown } from '../../workloads/addons/addon.ts';
import type { AddonSettings } from '../../workloads/addons/settings.ts';
import { embedded } from '../../workloads/fields/embedded.ts';
import type { Draft, Field } from '../../workloads/fields/field.ts';
import { NO_ESCALATION, NON_ROOT, READ_ONLY, RESTRICTED, RUNTIME_DEFAULT } from '../../workloads/operators/contexts.ts';
import type { Cause } from '../violation.ts';
import {
  conformed,
  emptyDirs,
  type Injected,
  type InjectionRequest,
  type Injector,
  idIn,
  listIn,
  type Mark,
  type Sizing,
  settingCause,
  sizedBy,
  tokenVolume,
  volumesWith,
  withLists,
} from './injector.ts';

const INJECT = 'linkerd.io/inject';
const OWN_CAPABILITIES = ['NET_ADMIN', 'NET_RAW'];
const NOBODY_IDS = { runAsUser: 65534, runAsGroup: 65534 };

const sizing: Sizing = {
  annotation: (bound, resource) => `config.linkerd.io/proxy-${resource}-${bound.slice(0, -1)}`,
  setting: 'resources',
};

function readValues(values: Field): Shown {
  const closeWait = values.at('proxyInit', 'closeWaitTimeoutSecs');
  const validator = values.at('networkValidator');
  return {
    ...values.pick('cniEnabled'),
    runAsRoot: values.at('proxyInit', 'runAsRoot'),
    privileged: Number(closeWait.value) > 0 ? closeWait.as(true) : values.at('proxyInit', 'privileged'),
    ...values.at('proxy').pick('await', 'securityContext', 'resources'),
    ...values.at('identity').pick('serviceAccountTokenProjection'),
    validatorContext: validator.at('securityContext'),
    enableValidatorContext: validator.at('enableSecurityContext'),
    ...onlySet({ version: values.at('linkerdVersion'), ...values.at('proxy').pick('nativeSidecar') }),
  };
}

const addon: Addon = {
  name: 'linkerd',
  title: 'Linkerd',
  version: '26.8',
  settings: {
    cniEnabled: {
      type: 'boolean',
      about: "whether Linkerd's CNI plugin is on (cniEnabled)",
      fallback: false,
      others: [true],
    },
    runAsRoot: { type: 'boolean', about: "Linkerd's proxyInit.runAsRoot", fallback: false },
    privileged: { type: 'boolean', about: "Linkerd's proxyInit.privileged", fallback: false },
    nativeSidecar: { type: 'boolean', about: "Linkerd's proxy.nativeSidecar", fallback: null },
    serviceAccountTokenProjection: {
      type: 'boolean',
      about: "Linkerd's identity.serviceAccountTokenProjection",
      fallback: true,
    },
    await: { type: 'boolean', about: "Linkerd's proxy.await", fallback: true },
    securityContext: { type: 'map', about: "Linkerd's proxy.securityContext", fallback: null },
    resources: { type: 'map', about: "Linkerd's proxy.resources", fallback: {} },
    validatorContext: { type: 'map', about: "Linkerd's networkValidator.securityContext", fallback: null },
    enableValidatorContext: {
      type: 'boolean',
      about: "Linkerd's networkValidator.enableSecurityContext",
      fallback: true,
    },
  },
  objects: [
    {
      kind: configMap(/name["']?:\s*["']?linkerd-config\b/),
      read(object, name) {
        const values = name === 'linkerd-config' ? embedded(object.at('data', 'values')) : undefined;
        return values?.isSet ? readValues(values) : undefined;
      },
    },
  ],
  chart: { name: /^linkerd(?:2|(?:-enterprise)?-control-plane)$/, read: readValues },
};

function optIn({ pod, context, settings, onPod, onNamespace }: InjectionRequest): Cause | 'out' | undefined {
  const own = onPod('annotations', INJECT);
  const inherited = onNamespace('annotations', INJECT);
  const asks = (mark: Mark | undefined): boolean => mark?.value === 'enabled' || mark?.value === 'ingress';
  const isInvalid = (mark: Mark | undefined): boolean =>
    Boolean(mark?.value) && !asks(mark) && mark?.value !== 'disabled';
  const names = [...listIn(pod, 'initContainers'), ...listIn(pod, 'containers')].map(
    (one) => one.at('name').text ?? '',
  );
  const isSkipped =
    pod.at('spec', 'hostNetwork').value === true ||
    ['kube-system', 'cert-manager'].includes(context.request.namespace) ||
    onNamespace('labels', 'config.linkerd.io/admission-webhooks')?.value === 'disabled' ||
    (pod.at('spec', 'automountServiceAccountToken').value === false &&
      !settings.isOn('serviceAccountTokenProjection')) ||
    names.some((name) => /^(?:linkerd|istio)-(?:proxy|init)$/.test(name));
  if (isSkipped || isInvalid(own) || isInvalid(inherited) || own?.value === 'disabled') return 'out';
  return [own, inherited].find(asks)?.cause;
}

function contextOr(setting: Field, fallback: Draft): Draft {
  return setting.keys.length > 0 ? conformed(setting, CONTAINER_CONTEXT_SHAPE) : fallback;
}

function linkerdInit(capabilities: Field, seccomp: object, { settings, onPod }: InjectionRequest): Draft {
  // Any timeout of a second or more makes it privileged.
  const waits = /[1-9]\d*(?:\.\d+)?(?:h|s|m(?!s))/.test(
    onPod('annotations', 'config.linkerd.io/close-wait-timeout')?.value ?? '',
  );
  const privileged = waits || settings.get('privileged');
  const drop = capabilities.at('drop').items.filter(({ text = '' }) => !OWN_CAPABILITIES.includes(text));
  return {
    name: 'linkerd-init',
    securityContext: {
      allowPrivilegeEscalation: privileged,
      privileged,
      capabilities: {
        add: [...OWN_CAPABILITIES, ...capabilities.at('add').items],
        drop: drop.length > 0 ? drop : undefined,
      },
      ...(settings.isOn('runAsRoot')
        ? { runAsNonRoot: false, runAsUser: 0, runAsGroup: 0 }
        : { ...NON_ROOT, ...NOBODY_IDS }),
      ...READ_ONLY,
      ...seccomp,
    },
  };
}

function networkValidator(settings: AddonSettings): Draft {
  const context = contextOr(settings.get('validatorContext'), { ...RESTRICTED, ...READ_ONLY, ...NOBODY_IDS });
  return {
    name: 'linkerd-network-validator',
    securityContext: settings.isOn('enableValidatorContext') ? context : undefined,
  };
}

function inject(request: InjectionRequest): Injected {
  const { pod, settings, onPod, onNamespace } = request;
  const option = (key: string): Mark | undefined => onPod('annotations', key) ?? onNamespace('annotations', key);
  const isRecent = settings.since('2.13');
  const seccomp = isRecent ? RUNTIME_DEFAULT : {};
  // Both containers take the capabilities of the pod's first.
  const capabilities = pod.at('spec', 'containers', 0, 'securityContext', 'capabilities');
  const resources = sizedBy(sizing, option, (bound, resource) =>
    settings.get('resources').at(resource, bound.slice(0, -1)),
  );
  const proxy = {
    name: 'linkerd-proxy',
    resources,
    securityContext: contextOr(settings.get('securityContext'), {
      ...NO_ESCALATION,
      ...READ_ONLY,
      ...(isRecent && NON_ROOT),
      ...seccomp,
      capabilities,
      runAsUser: idIn(option('config.linkerd.io/proxy-uid')) ?? 2102,
      runAsGroup: idIn(option('config.linkerd.io/proxy-gid')),
    }),
  };
  const hasCni = settings.isOn('cniEnabled');
  const init = hasCni ? isRecent && networkValidator(settings) : linkerdInit(capabilities, seccomp, request);
  const native = ['', 'beta.', 'alpha.']
    .map((stage) => option(`config.${stage}linkerd.io/proxy-enable-native-sidecar`))
    .find(Boolean);
  const isNative = booleanOf(native?.value ?? settings.get('nativeSidecar').value) ?? settings.since('26.5.2');
  const awaits =
    (option('config.linkerd.io/proxy-await')?.value ?? (settings.isOn('await') && 'enabled')) === 'enabled';
  const debug = onPod('annotations', 'config.linkerd.io/enable-debug-sidecar');
  const own = [...listIn(pod, 'containers'), booleanOf(debug?.value) === true && { name: 'linkerd-debug' }];
  const volumes = [
    ...emptyDirs(...(hasCni ? [] : ['linkerd-proxy-init-xtables-lock']), 'linkerd-identity-end-entity'),
    settings.isOn('serviceAccountTokenProjection') && tokenVolume('linkerd-identity-token'),
  ];
  return {
    pod: withLists(pod, {
      initContainers: isNative
        ? [init, { ...proxy, restartPolicy: 'Always' }, ...listIn(pod, 'initContainers')]
        : [...listIn(pod, 'initContainers'), init],
      containers: [!isNative && awaits && proxy, ...own, !isNative && !awaits && proxy],
      volumes: volumesWith(pod, volumes),
    }),
    causes: [
      hasCni
        ? undefined
        : settingCause(settings, 'cniEnabled', "Linkerd's CNI plugin is off; with it, no linkerd-init is needed"),
      debug?.cause,
      onPod('annotations', 'config.linkerd.io/close-wait-timeout')?.cause,
    ],
  };
}

export const linkerdInjector: Injector = {
  addon,
  keys: {
    labels: /^config\.linkerd\.io\/admission-webhooks$/,
    annotations:
      /^(?:linkerd\.io\/inject|config\.(?:alpha\.|beta\.)?linkerd\.io\/(?:close-wait-timeout|enable-debug-sidecar|proxy-(?:uid|gid|await|enable-native-sidecar)))$/,
  },
  adds: /^linkerd-(?:proxy|init|network-validator|debug)$/,
  mode: 'cniEnabled',
  sizing,
  unsized: /^linkerd-(?:init|network-validator|debug)$/,
  optIn,
  inject,
};
