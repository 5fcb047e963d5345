// Builds an overlay's bases alone, where the overlay may have loosened a Namespace of theirs.

import { InputError } from '../../base/errors.ts';
import { stringAt } from '../../base/json.ts';
import { isLevel, PSA_PREFIX, strictness } from '../../cluster/levels.ts';
import { labelPath } from '../../cluster/namespace.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { RenderSession } from '../session.ts';
import type { Build } from './build.ts';
import { type Layer, readKustomization } from './layer.ts';
import { renderKustomization } from './render.ts';

function levelsIn(objects: readonly Manifest[]): number[] {
  return objects.flatMap(({ kind, value }) => {
    const label = stringAt(value, ...labelPath(`${PSA_PREFIX}enforce`));
    return kind === 'Namespace' ? strictness(isLevel(label) ? label : undefined) : [];
  });
}

/** No base can enforce a level that no file of the build spells out. */
function mayLoosen({ files }: Build, objects: readonly Manifest[]): boolean {
  const texts = [...files.values()].map(({ text }) => text).filter((text) => text.includes('pod-security'));
  const written = (['baseline', 'restricted'] as const).filter((level) => texts.some((text) => text.includes(level)));
  const levels = levelsIn(objects);
  return strictness(written.at(-1)) > (levels.length > 0 ? Math.min(...levels) : 0);
}

function basesOf({ resources }: Layer): Layer[] {
  return resources.flatMap((one) => ('spec' in one && one.fileSource.isLocal ? [one, ...basesOf(one)] : []));
}

export async function buildBases(
  { build, root }: { build: Build; root: Layer },
  objects: readonly Manifest[],
  session: RenderSession,
): Promise<void> {
  if (!mayLoosen(build, objects)) return;
  const alone = async ({ folder }: Layer): Promise<Manifest[]> => {
    const trial = session.trial();
    const kustomization = readKustomization(trial.repository, folder);
    // A base that cannot be built alone is not deployed alone.
    return (kustomization ? renderKustomization(kustomization, trial) : Promise.resolve([])).catch((error: unknown) =>
      error instanceof InputError && error.code !== 'runner' ? [] : Promise.reject(error),
    );
  };
  const built = await Promise.all(
    basesOf(root).map(async (base) => ({ folder: base.folder, objects: await alone(base) })),
  );
  for (const base of built) if (levelsIn(base.objects).some(Boolean)) session.keepBase(base);
}
