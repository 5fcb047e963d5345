import { InputError } from '../../base/errors.ts';
import { NAMESPACE_KINDS } from '../../cluster/definitions.ts';
import { folderOf } from '../../tree/paths.ts';
import { FileSource } from '../file-source.ts';
import type { Unit } from '../unit.ts';
import { readKustomization } from './layer.ts';
import { inertObjects } from './relevance.ts';
import { builtManifests, gather, runBuild } from './render.ts';

export function kustomizationUnit(file: string): Unit {
  return {
    id: folderOf(file),
    type: 'kustomization',
    place: () => ({ file, line: 1 }),
    async render(context, output) {
      const kustomization = readKustomization(FileSource.local(context.tree, output), folderOf(file));
      if (!kustomization) throw new InputError(`${file} does not exist`);
      const gathered = await gather(kustomization, context, output);
      const finish = async (): Promise<void> => {
        output.manifests = builtManifests(await runBuild(gathered, context), context);
      };
      const inert = inertObjects(gathered.build, context.reader);
      if (!inert) return finish();
      output.manifests = inert.filter(({ kind }) => !NAMESPACE_KINDS.includes(kind));
      if (output.manifests.length === inert.length) return;
      const texts = [...gathered.build.files.values()].map(({ text }) => text);
      output.postponed = { mayDefine: (namespace) => texts.some((text) => text.includes(namespace)), finish };
    },
  };
}
