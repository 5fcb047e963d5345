// Reads the API server's PSA defaults and exemptions.

import { InputError } from '../base/errors.ts';
import { at, type Json, listAt, stringAt, stringsAt } from '../base/json.ts';
import { type Origin, within } from '../base/origin.ts';
import { kindsOf } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import { type Exemptions, PSA_KEYS, type PsaConfig, type PsaSettings, setPsa } from './levels.ts';

export const ADMISSION_KINDS = [
  ...kindsOf('policy', ['apiserver.config.k8s.io', 'apiserver.k8s.io'], 'AdmissionConfiguration'),
  ...kindsOf('policy', 'pod-security.admission.config.k8s.io', 'PodSecurityConfiguration'),
];

function readExemptions(value: Json | undefined): Exemptions {
  const list = (field: keyof Exemptions): string[] => stringsAt(value, 'exemptions', field);
  return { namespaces: list('namespaces'), runtimeClasses: list('runtimeClasses'), usernames: list('usernames') };
}

/** The `defaults` of a PodSecurityConfiguration, or of podgate's own `podSecurity` key. */
function readDefaults(value: Json | undefined, origin: Origin): PsaSettings {
  const defaults: PsaSettings = {};
  for (const key of PSA_KEYS) {
    const written = at(value, 'defaults', key);
    const problem = written ? setPsa(defaults, key, written) : undefined;
    if (problem) throw new InputError(`defaults.${key} ${problem}`, origin.locate(['defaults', key]));
  }
  return defaults;
}

function pluginIndex({ value }: Manifest): number {
  return listAt(value, 'plugins').findIndex((plugin) => stringAt(plugin, 'name') === 'PodSecurity');
}

/** The file that an AdmissionConfiguration points at in place of inline settings. */
export function pluginFile(manifest: Manifest): string | undefined {
  return stringAt(manifest.value, 'plugins', pluginIndex(manifest), 'path');
}

/** The PSA settings in an object of `ADMISSION_KINDS`, if it has any. Throws `InputError` for a bad value. */
export function readAdmissionConfig(manifest: Manifest): PsaConfig | undefined {
  if (!ADMISSION_KINDS.some(({ group, kind }) => kind === manifest.kind && group === manifest.group)) return undefined;
  const isWrapped = manifest.kind === 'AdmissionConfiguration';
  const path = isWrapped ? ['plugins', pluginIndex(manifest), 'configuration'] : [];
  const value = at(manifest.value, ...path);
  const origin = within(manifest.origin, ...path);
  if (!value) return undefined;
  return {
    defaults: readDefaults(value, origin),
    exemptions: readExemptions(value),
    source: `the default in ${origin.locate([]).file}`,
    address: { origin, path: ['defaults', 'enforce'] },
  };
}

export function admissionConfigErrors(manifest: Manifest): InputError[] {
  try {
    readAdmissionConfig(manifest);
    return [];
  } catch (error) {
    if (error instanceof InputError) return [error];
    throw error;
  }
}
