// Decides what the helm controller of k3s and RKE2 installs for a HelmChart.

import { blamed, InputError } from '../../base/errors.ts';
import { at, listAt, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import { Blob } from '../../tree/blob.ts';
import { folderOf, nameOf } from '../../tree/paths.ts';
import { embeddedHome } from '../../yaml/source.ts';
import { referencedValues } from '../flux/helm-values.ts';
import { type Deployer, installRelease, withoutTests } from '../gitops/helm-install.ts';
import { lineOf, naming, needed, ownLine, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { valuesFromEntry } from '../helm/assignments.ts';
import { type Chart, fetchChart, loadArchive, textOf } from '../helm/chart.ts';
import { type ValuesSource, valuesFromText } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';

/** Of a HelmChart, or of the HelmChartConfig that adds to it. */
function valuesOf(owner: ReleaseObject, session: RenderSession): ValuesSource[] {
  const { value, origin } = owner.manifest;
  const content = stringAt(value, 'spec', 'valuesContent');
  const inline = objectAt(value, 'spec', 'values');
  const fromSecrets = listAt(value, 'spec', 'valuesSecrets').flatMap((secret, index) => {
    const path = ['spec', 'valuesSecrets', index];
    const entry = { kind: 'Secret', name: at(secret, 'name') ?? '', optional: at(secret, 'ignoreUpdates') === true };
    return stringsAt(secret, 'keys').flatMap((valuesKey) =>
      blamed(lineOf(owner, ...path), () => referencedValues(owner, { ...entry, valuesKey }, path, session)),
    );
  });
  return [
    ...(content ? valuesFromText(embeddedHome({ origin, path: ['spec', 'valuesContent'] }), new Blob(content)) : []),
    ...(Object.keys(inline).length > 0 ? [{ value: inline, origin: within(origin, 'spec', 'values') }] : []),
    ...fromSecrets,
  ];
}

/** A number, a boolean and null keep their types, and any other text is a string. */
function assignments({ manifest: { value, origin } }: Found): ValuesSource[] {
  return Object.entries(objectAt(value, 'spec', 'set')).flatMap(([key, written]) => {
    const isText = typeof written === 'string' && !/^(?:true|false|null)$/i.test(written);
    const path = ['spec', 'set', key];
    return valuesFromEntry(`${key}=${`${written}`.replace(/(?<!\\),/g, '\\,')}`, { origin, path }, isText, path);
  });
}

async function chartOf(release: Found, { context: { fetcher } }: RenderSession): Promise<Chart> {
  const spec = at(release.manifest.value, 'spec');
  const content = stringAt(spec, 'chartContent');
  if (content)
    return loadArchive(
      new Blob(Buffer.from(content, 'base64')),
      'chartContent',
      lineOf(release, 'spec', 'chartContent'),
    );
  const name = stringAt(spec, 'chart') ?? '';
  const version = textOf(at(spec, 'version'));
  const entry = lineOf(release, 'spec', version ? 'version' : 'chart');
  const repository = name.startsWith('oci://')
    ? `oci://${folderOf(name.slice('oci://'.length))}`
    : stringAt(spec, 'repo');
  if (/^https?:\/\//.test(name) && !name.includes('%{'))
    return loadArchive(await needed(ownLine(release, entry), fetcher.file(name)), nameOf(name), entry);
  if (!repository || name.includes('%{'))
    throw new InputError(
      `the chart ${name} is one that only the cluster's server has; name a copy of it under charts, and exclude this`,
      entry(),
      'unsupported',
    );
  const reference = { repository, name: nameOf(name), version };
  await needed(ownLine(release, entry), fetcher.chart(reference));
  return fetchChart(fetcher, reference, entry);
}

export function helmChartUnit(found: Found): Unit {
  const { value, origin, name } = found.manifest;
  const namespace = stringAt(value, 'spec', 'targetNamespace') ?? found.namespace;
  return releaseUnit(found, { namespace, isLeaf: true }, async (release, session) => {
    const { catalog } = release;
    const config = catalog.find('HelmChartConfig', found.namespace, name);
    if (config) session.repository.dependOn(lineOf(config, 'kind')().file);
    const files = [...valuesOf(release, session), ...(config ? valuesOf({ ...config, catalog }, session) : [])];
    // With no values of its own, a fix still needs a place to go.
    const given = files.length > 0 ? files : [{ value: {}, origin: within(origin, 'spec', 'values') }];
    const chart = await chartOf(release, session).catch((error: unknown) =>
      Promise.reject(error instanceof InputError ? naming(release, namespace, error) : error),
    );
    const deployer: Deployer = {
      valuesName: 'valuesContent',
      valuesLine: lineOf(release, 'spec', 'valuesSecrets'),
      finish: withoutTests,
    };
    return installRelease({ chart, name, namespace, values: [...given, ...assignments(release)] }, deployer, session);
  });
}
