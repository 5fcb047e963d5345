// Turns a kustomization into a unit.

import { InputError } from '../../base/errors.ts';
import { folderOf } from '../../tree/paths.ts';
import { defineUnit } from '../session.ts';
import type { Unit } from '../unit.ts';
import { buildBases } from './bases.ts';
import { readKustomization } from './layer.ts';
import { builtManifests, gather, runBuild } from './render.ts';

export function kustomizationUnit(file: string, traits: Pick<Unit, 'configured' | 'namespace'> = {}): Unit {
  return defineUnit(
    { ...traits, id: folderOf(file), type: 'kustomization', place: () => ({ file, line: 1 }) },
    async (session) => {
      const kustomization = readKustomization(session.repository, folderOf(file));
      if (!kustomization) throw new InputError(`${file} does not exist`);
      const gathered = await gather(kustomization, session);
      const objects = builtManifests(await runBuild(gathered, session), session);
      await buildBases(gathered, objects, session);
      return objects;
    },
  );
}
