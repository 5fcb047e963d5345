// The values of istiod that reach a sidecar or a gateway. Follows Istio 1.30: manifests/charts/istio-control/istio-discovery/
// and operator/pkg/render/manifest.go.

import type { Json } from '../../base/json.ts';
import {
  type Addon,
  booleanOf,
  configMap,
  isAtLeast,
  onlySet,
  type Setting,
  type Shown,
  versionIn,
} from '../addons/addon.ts';
import { embedded } from '../fields/embedded.ts';
import { ABSENT, type Field, unedited } from '../fields/field.ts';
import { orElse } from '../fields/merge.ts';
import { RUNTIME_DEFAULT } from './contexts.ts';
import { lookedUp } from './model.ts';

const setting = (type: Setting['type'], name: string, fallback: Json, others?: Json[]): Setting => ({
  type,
  about: `Istio's ${name}`,
  fallback,
  others,
});

/** Only istiod's own values decide this. `istio_cni` counted up to 1.23. */
function cniOf(values: Field, version: string | undefined, implied: Field): Field | undefined {
  const legacy = values.at('istio_cni', 'enabled');
  const written = [values.at('pilot', 'cni', 'enabled'), values.at('cni', 'enabled')];
  const isOn = (field: Field): boolean => booleanOf(field.value) === true;
  if (isOn(legacy) && !written.some(isOn) && !implied.isSet) {
    if (!version) return undefined;
    if (!isAtLeast(version, '1.24')) return unedited(legacy);
  }
  const platform = [values.at('platform'), values.at('global', 'platform'), values.at('profile')].find(({ text }) =>
    text?.startsWith('openshift'),
  );
  const own = written.find(({ isSet }) => isSet) ?? platform?.as(true);
  // Only an IstioOperator's component also installs the plugin, without which no injected pod would start.
  return own ? unedited(own) : implied === ABSENT ? unedited(values.at('pilot', 'cni', 'enabled')) : implied;
}

function readValues(values: Field, version?: string, implied = ABSENT): Shown {
  const proxy = values.at('global', 'proxy');
  const webhook = values.at('sidecarInjectorWebhook');
  const autoInject = proxy.at('autoInject');
  const templates = webhook.at('templates');
  const native = orElse(
    values.at('pilot', 'env', 'ENABLE_NATIVE_SIDECARS'),
    values.at('env', 'ENABLE_NATIVE_SIDECARS'),
  );
  return {
    cni: cniOf(values, version ?? versionIn(values.at('global', 'tag').text), implied),
    ...proxy.pick('privileged', 'seccompProfile', 'capNetBindService', 'holdApplicationUntilProxyStarts', 'resources'),
    ...webhook.pick('enableNamespacesByDefault', 'neverInjectSelector', 'alwaysInjectSelector', 'defaultTemplates'),
    ...values.at('global').pick('mountMtlsCerts'),
    autoInject: autoInject.isSet ? autoInject.as(autoInject.text === 'enabled') : autoInject,
    customTemplates: templates.as(templates.isSet ? templates.keys : undefined),
    nativeSidecars: native,
    gatewaySecurityContext: values.at('gateways', 'securityContext'),
    gatewaySeccompProfile: values.at('gateways', 'seccompProfile'),
    ...onlySet({ version: values.at('global', 'tag'), ...readMesh(values.at('meshConfig')) }),
  };
}

function readMesh(mesh: Field | undefined): Shown {
  return { interceptionMode: mesh?.at('defaultConfig', 'interceptionMode') };
}

function readIstioOperator(object: Field): Shown | undefined {
  const spec = object.at('spec');
  const profile = spec.at('profile');
  // It may install only a gateway, beside a control plane from elsewhere.
  if (
    spec.at('components', 'pilot', 'enabled').value === false ||
    (profile.text === 'empty' && !spec.at('components', 'pilot').isSet)
  )
    return undefined;
  const component = spec.at('components', 'cni', 'enabled');
  const implied = !component.isSet && /^(?:ambient|openshift)/.test(profile.text ?? '') ? profile.as(true) : component;
  return {
    ...readValues(spec.at('values'), versionIn(spec.at('tag').text), implied),
    ...onlySet({ version: spec.at('tag'), ...readMesh(spec.at('meshConfig')) }),
  };
}

/** The Sail operator switches CNI on by itself on OpenShift, so only what is written shows it. */
function readSail(object: Field): Shown {
  const spec = object.at('spec');
  const { cni, ...rest } = readValues(spec.at('values'));
  const profile = spec.at('profile');
  return {
    ...rest,
    ...onlySet({
      version: spec.at('version'),
      cni: cni?.isSet || !profile.text?.startsWith('openshift') ? cni : profile.as(true),
    }),
  };
}

function readConfigMap(object: Field, name: string): Shown | undefined {
  const values = name.startsWith('istio-sidecar-injector') ? embedded(object.at('data', 'values')) : undefined;
  if (values?.isSet) return readValues(values);
  const mesh = object.at('data', 'mesh');
  return /^istio(?:-|$)/.test(name) && mesh.isSet ? readMesh(embedded(mesh)) : undefined;
}

export const PROXY_RESOURCES = {
  requests: { cpu: '100m', memory: '128Mi' },
  limits: { cpu: '2000m', memory: '1024Mi' },
};

export const ISTIO: Addon = {
  name: 'istio',
  title: 'Istio',
  version: '1.30',
  image: /istio[\w-]*\/pilot[:@]/,
  settings: {
    cni: {
      type: 'boolean',
      about: "whether Istio's CNI plugin is on (pilot.cni.enabled)",
      fallback: false,
      others: [true],
    },
    privileged: setting('boolean', 'global.proxy.privileged', false),
    seccompProfile: setting('map', 'global.proxy.seccompProfile', null, [RUNTIME_DEFAULT.seccompProfile]),
    resources: setting('map', 'global.proxy.resources', PROXY_RESOURCES),
    capNetBindService: setting('boolean', 'global.proxy.capNetBindService', false),
    holdApplicationUntilProxyStarts: setting('boolean', 'global.proxy.holdApplicationUntilProxyStarts', false),
    interceptionMode: setting(['REDIRECT', 'TPROXY', 'NONE'], 'meshConfig.defaultConfig.interceptionMode', 'REDIRECT'),
    mountMtlsCerts: setting('boolean', 'global.mountMtlsCerts', false),
    autoInject: setting('boolean', 'global.proxy.autoInject', true),
    enableNamespacesByDefault: setting('boolean', 'sidecarInjectorWebhook.enableNamespacesByDefault', false),
    neverInjectSelector: setting('list', 'sidecarInjectorWebhook.neverInjectSelector', []),
    alwaysInjectSelector: setting('list', 'sidecarInjectorWebhook.alwaysInjectSelector', []),
    defaultTemplates: setting('list', 'sidecarInjectorWebhook.defaultTemplates', []),
    customTemplates: setting('list', 'sidecarInjectorWebhook.templates, by name', []),
    nativeSidecars: setting(['auto', 'true', 'false'], 'ENABLE_NATIVE_SIDECARS', 'auto'),
    gatewaySecurityContext: setting('map', 'gateways.securityContext', null),
    gatewaySeccompProfile: setting('map', 'gateways.seccompProfile', null, [RUNTIME_DEFAULT.seccompProfile]),
  },
  objects: [
    { kind: configMap(/istio-sidecar-injector|interceptionMode/), read: readConfigMap },
    ...lookedUp('install.istio.io', 'IstioOperator').map((kind) => ({ kind, read: readIstioOperator })),
    ...lookedUp('sailoperator.io', 'Istio').map((kind) => ({ kind, read: readSail })),
  ],
  chart: { name: /^istiod$/, publisher: /istio/, read: (values, version) => readValues(values, version) },
};
