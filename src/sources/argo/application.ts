// Turns an Application into a unit.

import { InputError } from '../../base/errors.ts';
import { at, isObject, listAt, stringAt, stringsAt } from '../../base/json.ts';
import { routed, within } from '../../base/origin.ts';
import { type Manifest, toManifest, typeOf } from '../../kube/manifest.ts';
import { naming, ownLine, releaseUnit } from '../gitops/release.ts';
import type { Found, Unit } from '../unit.ts';
import { destinationOf } from './clusters.ts';
import type { AppSource } from './helm.ts';
import { whyNeverSynced } from './hooks.ts';
import { sourcePathsOf } from './revision.ts';
import { openSource, renderSource } from './source.ts';

const MANAGED = ['spec', 'syncPolicy', 'managedNamespaceMetadata'];

/** The Namespace that Argo CD creates and labels, which it does only with `CreateNamespace=true`. */
function managedNamespace({ value, origin }: Manifest, name: string): Manifest[] {
  const metadata = at(value, ...MANAGED);
  if (!isObject(metadata) || !stringsAt(value, 'spec', 'syncPolicy', 'syncOptions').includes('CreateNamespace=true'))
    return [];
  const own = routed((path) => ({ origin, path: [...MANAGED, ...path.slice(1)] }));
  const namespace = toManifest({ apiVersion: 'v1', kind: 'Namespace', metadata: { ...metadata, name } }, own);
  return namespace ? [namespace] : [];
}

export function applicationUnit(found: Found): Unit {
  const { value, origin, name } = found.manifest;
  const destination = stringAt(value, 'spec', 'destination', 'namespace');
  const project = stringAt(value, 'spec', 'project') ?? '';
  return releaseUnit(
    found,
    {
      namespace: destination,
    },
    async (release, session) => {
      session.deployTo(destinationOf(release, session));
      const namespace = destination ?? session.context.namespace;
      let objects = managedNamespace(release.manifest, namespace);
      const referenced: AppSource['referenced'] = (ref, path, entry) => {
        const source = listAt(value, 'spec', 'sources').find((one) => stringAt(one, 'ref') === ref);
        if (!source) throw new InputError(`no source has ref: ${ref}`, entry());
        return openSource(source, path, entry, session);
      };
      const neededAt: AppSource['neededAt'] = (line) => ownLine(release, line);
      for (const path of sourcePathsOf(value)) {
        const source = at(value, ...path);
        if (!isObject(source)) {
          session.report(new InputError(`Application ${name} has no source`));
          break;
        }
        const manifests = await renderSource(
          {
            value: source,
            origin: within(origin, ...path),
            application: name,
            project,
            namespace,
            referenced,
            neededAt,
          },
          session,
        ).catch((error: unknown): Manifest[] => {
          // The other sources are still deployed, and must not be judged as if they stood alone.
          if (!(error instanceof InputError)) throw error;
          session.report(naming(release, namespace, error).at(error.place ?? origin.locate(path)));
          return [];
        });
        objects = [...objects, ...manifests];
      }
      // Of two objects with one identity, the later wins.
      const identity = (one: Manifest): unknown =>
        stringAt(one.value, 'metadata', 'name') ? `${typeOf(one)}/${one.namespace ?? namespace}/${one.name}` : one;
      const winners = new Map(objects.map((one) => [identity(one), one]));
      return session.created(objects, (one) =>
        winners.get(identity(one)) === one
          ? whyNeverSynced(one)
          : 'a later object of the Application has the same name',
      );
    },
  );
}
