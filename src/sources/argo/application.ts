import { uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, isObject, listAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import { routed, within } from '../../base/origin.ts';
import { remoteSite } from '../../cluster/sites.ts';
import { type Manifest, toManifest, typeOf } from '../../kube/manifest.ts';
import { openGitSource } from '../gitops/git-source.ts';
import { naming, ownLine, releaseUnit } from '../gitops/release.ts';
import { isTest } from '../helm/hooks.ts';
import type { Found, Unit } from '../unit.ts';
import type { AppSource } from './helm.ts';
import { gitReferenceOf, renderSource } from './source.ts';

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

function destinationCluster({ value }: Manifest): string | undefined {
  const cluster = stringAt(value, 'spec', 'destination', 'name') ?? stringAt(value, 'spec', 'destination', 'server');
  return cluster === 'in-cluster' || cluster?.startsWith('https://kubernetes.default.svc') ? undefined : cluster;
}

export function applicationUnit(found: Found): Unit {
  const { value, origin, name } = found.manifest;
  const destination = stringAt(value, 'spec', 'destination', 'namespace');
  const several = [...listAt(value, 'spec', 'sources').keys()].map((index) => ['spec', 'sources', index]);
  const paths: Path[] =
    several.length > 0
      ? several
      : [at(value, 'spec', 'source') ? ['spec', 'source'] : ['spec', 'sourceHydrator', 'drySource']];
  return releaseUnit(
    found,
    {
      namespace: destination,
    },
    async (release, session) => {
      const cluster = destinationCluster(release.manifest);
      session.deployTo(cluster ? { site: remoteSite(cluster), name: cluster } : undefined);
      const namespace = destination ?? session.context.namespace;
      let objects = managedNamespace(release.manifest, namespace);
      const referenced: AppSource['referenced'] = (ref, path, entry) => {
        const source = listAt(value, 'spec', 'sources').find((one) => stringAt(one, 'ref') === ref);
        if (!source) throw new InputError(`no source has ref: ${ref}`, entry());
        return openGitSource(gitReferenceOf(source), path, entry, session);
      };
      const neededAt: AppSource['neededAt'] = (line) => ownLine(release, line);
      for (const path of paths) {
        const source = at(value, ...path);
        if (!isObject(source)) {
          session.report(new InputError(`Application ${name} has no source`));
          break;
        }
        const manifests = await renderSource(
          { value: source, origin: within(origin, ...path), application: name, namespace, referenced, neededAt },
          session,
        ).catch((error: unknown): Manifest[] => {
          // The other sources are still deployed, and must not be judged as if they stood alone.
          if (!(error instanceof InputError)) throw error;
          session.report(naming(release, namespace, error).at(error.place ?? origin.locate(path)));
          return [];
        });
        // Of two objects with one identity, the later source's wins.
        const identity = (one: Manifest): unknown =>
          one.name && at(one.value, 'metadata', 'name')
            ? `${typeOf(one)}/${one.namespace ?? namespace}/${one.name}`
            : one;
        objects = uniqueBy([...objects, ...manifests].reverse(), identity).reverse();
      }
      return session.created(objects, (one) => (isTest(one.value) ? 'Argo CD never creates a Helm test' : undefined));
    },
  );
}
