import { tolerant } from '../../base/errors.ts';
import { joinPath } from '../../tree/paths.ts';
import { isInline, referencesOf } from './fields.ts';
import { type Kustomization, readKustomization } from './layer.ts';
import { isRemote } from './remote.ts';

/** After a failure, records the files that a build would have gone on to read: a change to one still touches the unit. */
export function recordUnread(start: Kustomization): void {
  const { fileSource } = start;
  const reached = new Map([[start.folder, start]]);
  for (const { folder, spec } of reached.values()) {
    for (const { target } of referencesOf(spec).filter((one) => !isRemote(one.target) && !isInline(one.target))) {
      tolerant(() => {
        const path = fileSource.tree.realPath(joinPath(folder, target));
        const inner =
          fileSource.tree.typeOf(path) === 'folder' ? readKustomization(fileSource, path) : void fileSource.read(path);
        if (inner && !reached.has(path)) reached.set(path, inner);
      });
    }
  }
}
