// Decides which inputs a ResourceSet's templates are run with.

import { compareText, uniqueBy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { routed, within } from '../../base/origin.ts';
import { adler32 } from '../../gotemplate/functions/encodings.ts';
import { selects } from '../../kube/selector.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { ReleaseObject } from '../gitops/release.ts';
import { openMap } from '../gitops/unknown-values.ts';
import type { Found } from '../unit.ts';

const PROVIDER = 'ResourceSetInputProvider';

interface Provider {
  name: string;
  inputs: Sourced[];
}

function withProvider({ manifest, namespace }: Found, input: JsonObject): JsonObject {
  return {
    ...input,
    provider: { apiVersion: manifest.value.apiVersion ?? '', kind: manifest.kind, name: manifest.name, namespace },
  };
}

/** Any provider but a static one asks a service. One input, of which only the defaults are known, stands in for its answers. */
function provided(found: Found): Provider {
  const { value, origin, name } = found.manifest;
  const defaults = objectAt(value, 'spec', 'defaultValues');
  // The real id comes from the object's UID.
  const input = at(value, 'spec', 'type') === 'Static' ? { ...defaults, id: adler32(name) } : openMap(defaults);
  return { name, inputs: [{ value: withProvider(found, input), origin: within(origin, 'spec', 'defaultValues') }] };
}

function providersOf({ manifest: { value, origin }, namespace, catalog }: ReleaseObject): Provider[] {
  const providers = listAt(value, 'spec', 'inputsFrom').flatMap((entry, index): Provider[] => {
    const name = stringAt(entry, 'name');
    const isMeant = (one: Found): boolean =>
      one.namespace === namespace &&
      (name
        ? one.manifest.name === name
        : selects(objectAt(entry, 'selector'), objectAt(one.manifest.value, 'metadata', 'labels')));
    const found = catalog.matching(PROVIDER, isMeant);
    const absent = {
      name: name ?? '',
      inputs: [{ value: openMap(), origin: within(origin, 'spec', 'inputsFrom', index) }],
    };
    return found.length > 0 ? found.map(provided) : [absent];
  });
  return uniqueBy(providers, ({ name }) => name).sort((a, b) => compareText(a.name, b.name));
}

/** Every way to take one input of each provider, each under its provider's name. */
function permutations(providers: Provider[]): Sourced[] {
  if (providers.reduce((count, { inputs }) => count * inputs.length, 1) > LIMITS.releases)
    throw new InputError(`the inputs permute past the limit of ${LIMITS.releases}`);
  const choices = providers.reduce<{ key: string; index: number; input: Sourced }[][]>(
    (earlier, { name, inputs }) => {
      const key = name
        .toLowerCase()
        .split(/[^a-z0-9]+/)
        .filter(Boolean)
        .join('_');
      return earlier.flatMap((chosen) => inputs.map((input, index) => [...chosen, { key, index, input }]));
    },
    [[]],
  );
  return choices.flatMap((chosen) => {
    const [first] = chosen;
    if (!first) return [];
    const id = adler32(chosen.map(({ key, index }) => `${key}=${index}`).join('/'));
    return {
      value: { ...Object.fromEntries(chosen.map(({ key, input }) => [key, input.value])), id },
      origin: routed(([name, ...path]) => ({
        origin: (chosen.find(({ key }) => key === name) ?? first).input.origin,
        path,
      })),
    };
  });
}

export function inputsOf(release: ReleaseObject): Sourced[] {
  const { value, origin, name } = release.manifest;
  const inputs = listAt(value, 'spec', 'inputs').map((input, index) => ({
    value: withProvider(release, objectAt(input)),
    origin: within(origin, 'spec', 'inputs', index),
  }));
  const providers = [{ name, inputs }, ...providersOf(release)].filter((one) => one.inputs.length > 0);
  return at(value, 'spec', 'inputStrategy', 'name') === 'Permute'
    ? permutations(providers)
    : providers.flatMap((one) => one.inputs);
}
