// Decides which instances a Timoni bundle has.

import { isDecisiveKey } from '../../admission/engines.ts';
import { objectAt, stringAt } from '../../base/json.ts';
import { placeOf, within } from '../../base/origin.ts';
import { Blob } from '../../tree/blob.ts';
import { folderOf } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import { layered } from '../gitops/layered.ts';
import { UNKNOWN } from '../gitops/unknown-values.ts';
import { defineUnit, type RenderSession } from '../session.ts';
import { BundleOrigin } from './bundle-origin.ts';
import { cueExport } from './cue.ts';
import { renderInstance } from './instance.ts';

/** A field that Timoni fills from the cluster or the environment: its label, and what it holds otherwise. */
const RUNTIME_FIELD = /("?[\w./-]+"?[?!]?:[ \t]+)([^:\n]*?|"[^"\n]*"[ \t]*)@timoni\(runtime:[^)]*\)/g;

/** Its default stands, unless it has none or is a security setting. */
function withoutRuntime({ text }: Blob): Blob {
  return new Blob(
    text.replace(RUNTIME_FIELD, (whole, label: string, value: string) =>
      /^(?:string|bool|int|number|float)\b(?!.*\*)/.test(value) || isDecisiveKey(label.replace(/["?!:\s]/g, ''))
        ? `${label}"${UNKNOWN}"`
        : whole,
    ),
  );
}

async function evaluated(paths: string[], session: RenderSession): Promise<Sourced> {
  const { repository } = session;
  const files = new Map(paths.map((path) => [path, repository.require(path, () => ({ file: path, line: 1 }))]));
  for (const path of paths.slice(1)) repository.claim(path);
  const [data, ...moreData] = [...files].flatMap(([path, blob]) =>
    path.endsWith('.cue') ? [] : repository.document(path, blob),
  );
  const written = new Map([...files].filter(([path]) => path.endsWith('.cue')));
  if (data && written.size === 0) return layered([data, ...moreData]);
  const staged = new Map([...files].map(([path, blob]) => [path, path.endsWith('.cue') ? withoutRuntime(blob) : blob]));
  const bundle = await cueExport(staged, ['--expression=bundle', ...paths.map((path) => `./${path}`)], session);
  return { value: { bundle }, origin: new BundleOrigin(written) };
}

export async function yieldInstances(file: string, parts: string[], session: RenderSession): Promise<void> {
  const { value, origin } = await evaluated([file, ...parts], session);
  for (const [name, request] of Object.entries(objectAt(value, 'bundle', 'instances'))) {
    const own = within(origin, 'bundle', 'instances', name);
    const namespace = stringAt(request, 'namespace');
    const unit = {
      id: ['Timoni', namespace ?? [], name].flat().join('/'),
      type: 'release',
      place: () => placeOf(own.locate([])),
      namespace,
      request,
    } as const;
    const instance = { name, folder: folderOf(file), value: request, origin: own };
    session.yieldRelease(defineUnit(unit, (inner) => renderInstance(instance, inner)));
  }
}
