// Decides what an Application's `kustomize` settings do to a kustomization, as `kustomize edit` would make them.

import { InputError } from '../../base/errors.ts';
import { at, type Json, stringsAt } from '../../base/json.ts';
import { routed, type Trace } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Folder } from '../gitops/git-source.ts';
import { capabilitiesWith } from '../helm/release.ts';
import { componentsOverride, type Override, overridden, readKustomization } from '../kustomize/layer.ts';
import { renderKustomization } from '../kustomize/render.ts';
import type { RenderSession } from '../session.ts';
import type { AppSource } from './helm.ts';

const FIELDS = ['namePrefix', 'nameSuffix', 'namespace', 'commonLabels', 'commonAnnotations', 'patches'];

/** Each is `[OLD=]NAME[:TAG][@DIGEST]`. */
function imagesOverride({ value, origin }: AppSource): Override {
  const images = stringsAt(value, 'kustomize', 'images').map((text): Json => {
    const [, old, newName = '', newTag, digest] = /^(?:([^=]+)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$/s.exec(text) ?? [];
    const isLiteral = (part: string | undefined): part is string => Boolean(part) && !/[$*]/.test(part ?? '');
    const parts = Object.entries({ newName, newTag, digest }).filter(([, part]) => isLiteral(part));
    return { name: old ?? newName, ...Object.fromEntries(parts) };
  });
  const entries = routed((path) => ({ origin, path: ['kustomize', 'images', ...path.slice(0, 1)] }));
  return { field: 'images', from: { value: images.length > 0 ? images : null, origin: entries }, path: [] };
}

export function renderKustomize(
  source: AppSource,
  { fileSource, folder }: Folder,
  entry: () => Trace,
  session: RenderSession,
): Promise<Manifest[]> {
  const own = readKustomization(fileSource, folder);
  if (!own) throw new InputError(`${folder} has no kustomization.yaml`, entry());
  const chart = joinPath(folder, 'Chart.yaml');
  if (fileSource.isLocal && fileSource.tree.typeOf(chart)) {
    fileSource.claim(chart);
    session.assume(`Argo CD builds ${folder} with Kustomize, so the chart there is not rendered.`);
  }
  const components = componentsOverride(own, source, ['kustomize']);
  const listed = [...stringsAt(own.spec, 'components'), ...stringsAt(source.value, 'kustomize', 'components')].map(
    (path) => joinPath(path),
  );
  const isNew = (item: Json, index: number): boolean =>
    listed.indexOf(joinPath(`${item}`)) === stringsAt(own.spec, 'components').length + index &&
    (components.keeps?.(item, index) ?? true);
  const edited = overridden(own, [
    ...FIELDS.map((field) => ({ field, from: source, path: ['kustomize', field] })),
    imagesOverride(source),
    { ...components, keeps: isNew },
  ]);
  const capabilities = capabilitiesWith(session.context.capabilities, at(source.value, 'kustomize'));
  return renderKustomization({ ...edited, capabilities }, session, {
    origin: source.origin,
    path: ['kustomize', 'patches'],
  });
}
