// Turns a kustomization into a unit.

import { lazy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { folderOf } from '../../tree/paths.ts';
import { defineUnit } from '../session.ts';
import type { Unit } from '../unit.ts';
import { readKustomization } from './layer.ts';

// The tracer is much code to load, and many repositories have no kustomization.
const buildModules = lazy(() => Promise.all([import('./relevance.ts'), import('./render.ts'), import('./bases.ts')]));

export function kustomizationUnit(file: string, traits: Pick<Unit, 'configured' | 'namespace'> = {}): Unit {
  return defineUnit(
    { ...traits, id: folderOf(file), type: 'kustomization', place: () => ({ file, line: 1 }) },
    async (session) => {
      const [{ inertObjects }, { builtManifests, gather, runBuild }, { buildBases }] = await buildModules();
      const { reader, mayDefer } = session.context;
      const kustomization = readKustomization(session.repository, folderOf(file));
      if (!kustomization) throw new InputError(`${file} does not exist`);
      const gathered = await gather(kustomization, session);
      const inert = mayDefer ? inertObjects(gathered.build, reader) : undefined;
      if (!inert) {
        const objects = builtManifests(await runBuild(gathered, session), session);
        await buildBases(gathered, objects, session);
        return objects;
      }
      const counted = inert.filter((object) => reader.kinds.roleOf(object) === 'counted');
      if (counted.length < inert.length) {
        const texts = [...gathered.build.files.values()].map(({ text }) => text);
        session.defer((namespaces) =>
          texts.some((text) => text.match(/[a-z0-9]+(?:-+[a-z0-9]+)*/g)?.some((word) => namespaces.has(word))),
        );
      }
      return counted;
    },
  );
}
