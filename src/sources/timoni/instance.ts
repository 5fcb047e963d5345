// Renders one instance of a bundle: with `cue` if its module is in the repository, else with `timoni`.

import { blamedLater, InputError } from '../../base/errors.ts';
import { objectAt, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { secretsIn } from '../../base/secrets.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { joinPath, nameOf } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import { holdsUnknown, unknownField } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';
import { buildModule, modulesIn, readModule } from './module.ts';
import { InstanceValues } from './values-origin.ts';

export interface Instance extends Sourced {
  name: string;
  /** The bundle's. */
  folder: string;
}

/** A module that is published from this repository has its folder's name. */
function localModule(url: string, { folder }: Instance, session: RenderSession): string | undefined {
  if (url.startsWith('file://')) return joinPath(folder, url.slice('file://'.length));
  const [found, other] = modulesIn(session.context.tree).filter((one) => nameOf(one) === nameOf(url));
  if (!found || other) return undefined;
  session.assumeOf(
    found,
    'Published Timoni modules are taken to be the folders of their names, whatever version is asked for: %s.',
  );
  return found;
}

async function build(instance: Instance, session: RenderSession): Promise<Manifest[]> {
  const { value, origin, name } = instance;
  const { reader, fetcher, capabilities } = session.context;
  const url = stringAt(value, 'module', 'url') ?? '';
  const line = (): Trace => origin.locate(['module', 'url']);
  const input = {
    name,
    namespace: stringAt(value, 'namespace') ?? session.context.namespace,
    values: objectAt(value, 'values'),
  };
  if (holdsUnknown([url, input.namespace]))
    throw new InputError('its module or namespace is known only at run time', line(), 'unknown-value');
  const folder = localModule(url, instance, session);
  if (folder === undefined) {
    const version = stringAt(value, 'module', 'version') ?? 'latest';
    const reference = {
      ...input,
      url,
      version,
      digest: stringAt(value, 'module', 'digest'),
      kubeVersion: capabilities.kubeVersion,
    };
    const values = new InstanceValues(instance);
    return session.take(
      reader.rendered('timoni', await blamedLater(line, fetcher.timoniBuild(reference)), (one) => values.originOf(one)),
    );
  }
  if (!session.repository.read(joinPath(folder, 'timoni.cue')))
    throw new InputError(`${folder} holds no Timoni module`, line());
  const files = readModule(folder, session);
  const values = new InstanceValues(instance, folder, files);
  return (await buildModule(files, input, session)).flatMap((object) =>
    reader.objects(object, values.originOf(object)),
  );
}

export async function renderInstance(instance: Instance, session: RenderSession): Promise<Manifest[]> {
  for (const secret of secretsIn(objectAt(instance.value, 'values'))) session.keepSecret(secret);
  try {
    const objects = await build(instance, session);
    const unknown = objects.map((object) => unknownField(object)).find(Boolean);
    if (unknown) throw new InputError(unknown, undefined, 'unknown-value');
    return objects;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`Timoni instance ${instance.name}: ${error.message}`, error.place, error.code);
  }
}
