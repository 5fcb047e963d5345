// Decides a cluster's PSA defaults and exemptions.

import { minBy, uniqueBy } from '../../base/collections.ts';
import { asUsage, tolerant, UsageError } from '../../base/errors.ts';
import { pluginFile, readAdmissionConfig } from '../../cluster/admission-config.ts';
import { type Exemptions, type PsaConfig, strictness } from '../../cluster/levels.ts';
import { folderOf, joinPath, nameOf, normalizePath } from '../../tree/paths.ts';
import type { Rendering } from '../render/render.ts';
import { readNamed } from './named-files.ts';

const NO_EXEMPTIONS: Exemptions = { namespaces: [], runtimeClasses: [], usernames: [] };
const FOR_TRIALS =
  /(?:^|[-_./])(?:tests?|testdata|testing|fixtures?|e2e|examples?|samples?|demos?|docs?|hack|ci)[-_./]/i;

function namedAdmissionConfig(rendering: Rendering, file: string): PsaConfig | undefined {
  const manifests = readNamed(rendering, file, 'admissionConfiguration');
  // The server's own path to a second file means nothing here, so it is looked for beside the first.
  const linked = manifests
    .flatMap((one) => pluginFile(one) ?? [])
    .flatMap((path) => readNamed(rendering, joinPath(folderOf(normalizePath(file)), nameOf(path)), file));
  const [config] = asUsage(() => [...manifests, ...linked].flatMap((one) => readAdmissionConfig(one) ?? []));
  if (!config && !rendering.discovery.revision.isBase)
    throw new UsageError(`${file} holds no PodSecurity configuration`);
  return config;
}

/** A file that nothing deploys can only tighten the default. What it exempts stays under the platform's. */
function tightenedBy(loose: PsaConfig, own: PsaConfig): PsaConfig[] {
  if (strictness(loose.defaults.enforce) <= strictness(own.defaults.enforce)) return [];
  const except = { namespaces: loose.exemptions.namespaces, config: own };
  return [{ ...loose, exemptions: own.exemptions, except }];
}

/** The strictest that the repository deploys or, outside its tests and examples, merely holds. */
function foundAdmissionConfig({ all, target }: Rendering, assumptions: string[]): PsaConfig | undefined {
  const found = all.flatMap((unit) =>
    unit.output.objects.flatMap((manifest) => {
      // A bad one is among its unit's problems.
      const config = tolerant(() => readAdmissionConfig(manifest));
      if (!config || unit.variant || FOR_TRIALS.test(unit.top.place().file)) return [];
      if (unit.type !== 'manifest') return [config];
      assumptions.push(
        `Nothing deploys ${unit.id}, so it exempts nothing and lowers no level; admissionConfiguration adopts it.`,
      );
      return tightenedBy(config, target.platform.psa);
    }),
  );
  const distinct = uniqueBy(found, ({ defaults, exemptions }) => JSON.stringify([defaults, exemptions]));
  const chosen = minBy(
    distinct,
    ({ defaults, exemptions }) => exemptions.namespaces.length - 1000 * strictness(defaults.enforce),
  );
  const file = chosen?.address?.origin.locate([]).file;
  if (file)
    assumptions.push(
      `The cluster is assumed to use ${file}${distinct.length > 1 ? ', the strictest of several' : ''}; admissionConfiguration names another.`,
    );
  return chosen;
}

export function psaConfigOf(rendering: Rendering, assumptions: string[]): PsaConfig {
  const { platform, settings, isInferred } = rendering.target;
  const { admissionConfiguration: file, podSecurity, level } = settings;
  const base =
    (file ? namedAdmissionConfig(rendering, file) : foundAdmissionConfig(rendering, assumptions)) ?? platform.psa;
  const more = podSecurity?.exemptions;
  const { namespaces, runtimeClasses, usernames } = base.exemptions;
  const own = base.exemptions === platform.psa.exemptions ? NO_EXEMPTIONS : base.exemptions;
  const enforce = level ?? podSecurity?.defaults?.enforce;
  return {
    ...base,
    defaults: { ...base.defaults, ...podSecurity?.defaults, ...(enforce && { enforce }) },
    exemptions: {
      namespaces: [...namespaces, ...(more?.namespaces ?? [])],
      runtimeClasses: [...runtimeClasses, ...(more?.runtimeClasses ?? [])],
      usernames: [...usernames, ...(more?.usernames ?? [])],
    },
    ...(isInferred && { inferred: { stated: { ...own, ...more } } }),
    ...(enforce && {
      source: level ? 'the level asked for' : 'the configured default',
      address: undefined,
      forced: true,
      isAssumed: false,
      except: undefined,
    }),
  };
}
