// Turns a FluxInstance into what it deploys and syncs.

import { InputError } from '../../base/errors.ts';
import { at, type JsonObject, stringAt, stringsAt } from '../../base/json.ts';
import { pinned } from '../../base/origin.ts';
import { shortened } from '../../base/words.ts';
import { type Manifest, toManifest } from '../../kube/manifest.ts';
import { Tree } from '../../tree/tree.ts';
import { foreignHome } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import { lineOf, type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import { implied, overridden } from '../kustomize/layer.ts';
import { renderKustomization } from '../kustomize/render.ts';
import type { RenderSession } from '../session.ts';
import type { Found, Unit } from '../unit.ts';

const FLUX = { name: 'flux', versionArgs: ['--version'] };

function removal(kind: string, parent: string, fields: string[]): JsonObject {
  return { target: { kind }, patch: JSON.stringify(fields.map((field) => ({ op: 'remove', path: parent + field }))) };
}

/** On OpenShift the operator leaves the groups and seccomp to the SCC, and the labels to the label syncer. */
const OPENSHIFT_PATCHES = [
  removal('Deployment', '/spec/template/spec/containers/0/securityContext/', ['seccompProfile', 'runAsNonRoot']),
  removal('Deployment', '/spec/template/spec/', ['securityContext']),
  removal('Namespace', '/metadata/labels/pod-security.kubernetes.io~1', ['warn', 'warn-version']),
];

/** The source and Kustomization that the operator makes from `spec.sync`. */
function syncObjects(release: ReleaseObject): Manifest[] {
  const sync = at(release.manifest.value, 'spec', 'sync');
  const kind = stringAt(sync, 'kind') ?? '';
  const name = stringAt(sync, 'name') ?? release.namespace;
  const metadata = { name, namespace: release.namespace };
  const objects: JsonObject[] = [
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind,
      metadata,
      spec: {
        url: at(sync, 'url') ?? '',
        ref: { [kind === 'OCIRepository' ? 'tag' : 'name']: at(sync, 'ref') ?? null },
      },
    },
    {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata,
      spec: { path: at(sync, 'path') ?? '.', sourceRef: { kind, name } },
    },
  ];
  return sync
    ? objects.flatMap((object) => toManifest(object, pinned(lineOf(release, 'spec', 'sync', 'path'))) ?? [])
    : [];
}

/** What the `flux` program would install, with the instance's patches. */
async function controllers(release: ReleaseObject, session: RenderSession): Promise<Manifest[]> {
  const { manifest, namespace } = release;
  const components = stringsAt(manifest.value, 'spec', 'components');
  const flags = components.length > 0 ? [`--components=${components.join()}`] : [];
  const exported = await session.context.renderer.render({
    program: FLUX,
    args: ['install', '--export', `--namespace=${namespace}`, ...flags],
    files: new Map(),
  });
  if (exported.error !== undefined) throw new InputError(shortened(exported.error, 400));
  const entry = lineOf(release, 'spec', 'distribution', 'version');
  const given = {
    blob: exported.output,
    manifests: session.context.reader.read(foreignHome('flux install --export', entry), exported.output).manifests,
  };
  const spec: JsonObject =
    stringAt(manifest.value, 'spec', 'cluster', 'type') === 'openshift' ? { patches: OPENSHIFT_PATCHES } : {};
  const patches = { origin: manifest.origin, path: ['spec', 'kustomize', 'patches'] };
  const base = implied(FileSource.foreign(Tree.of([]), '', entry), '.', spec, {
    origin: manifest.origin,
    path: ['spec'],
  });
  const kustomization = overridden({ ...base, given }, [{ field: 'patches', from: manifest, path: patches.path }]);
  const objects = await renderKustomization(kustomization, session, patches);
  session.assume(
    `FluxInstance ${manifest.name} is judged by the controllers of the flux on PATH, whatever version it asks for.`,
  );
  return objects;
}

/** Flux Operator's FluxInstance. What it syncs is judged even if its controllers cannot be. */
export function fluxInstanceUnit(found: Found): Unit {
  return releaseUnit(found, { namespace: found.namespace }, async (release, session) => {
    const installed = await session.orNothing(controllers(release, session));
    return [...syncObjects(release), ...installed];
  });
}
