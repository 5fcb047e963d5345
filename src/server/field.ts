// Finds the field of a pod that the server's words name.

import { at, type JsonObject, listAt, nodesIn, type Path, startsWith, stringAt } from '../base/json.ts';
import { escapeRegExp } from '../base/words.ts';
import { CONTAINER_LISTS } from '../kube/pod.ts';

/** `spec.containers[0].image`, or the JSON pointer `/spec/containers/0/image/`. */
const FIELD_PATH = /(?<![\w.-])(?:spec|metadata)(?:[./][\w-]+|\[[^\]\s]+\])+/g;
/** Keys that are ordinary words of any message. */
const COMMON_KEY = /^(?:spec|metadata|name|type|value|path|key|\w*[cC]ontainers|namespace|add|drop)$/;
const MIN_VALUE_LENGTH = 4;

function pathsIn(message: string): Path[] {
  return (message.match(FIELD_PATH) ?? []).map((text) =>
    Array.from(text.matchAll(/\[([^\]]+)\]|[\w-]+/g), ([word, key = word]) => (/^\d+$/.test(key) ? Number(key) : key)),
  );
}

/** Undefined unless exactly one field fits best. */
export function namedField(message: string, pod: JsonObject): Path | undefined {
  // An index beyond the written list is that of an injected container or volume.
  const spelt = pathsIn(message).find((path) => at(pod, ...path.slice(0, typeof path[2] === 'number' ? 3 : 1)));
  if (spelt) return spelt;
  // The name of a webhook or a policy says what it is about, not what it found.
  const words = message.replace(/^admission webhook "[^"]*" denied the request:/, '');
  const has = (word: string): boolean => new RegExp(`(?<![\\w./:-])${escapeRegExp(word)}(?![\\w/-])`, 'i').test(words);
  const containers = CONTAINER_LISTS.flatMap((list) =>
    listAt(pod, 'spec', list).map((one, index) => ({ path: ['spec', list, index], name: stringAt(one, 'name') ?? '' })),
  );
  const named = containers.filter(({ name }) => name && has(name));
  const isElsewhere = (path: Path): boolean =>
    named.length > 0 && containers.some((one) => !named.includes(one) && startsWith(path, one.path));
  const scored = nodesIn(pod)
    .slice(1)
    .flatMap(([path, value]) => {
      const key = path.at(-1);
      const hasKey = typeof key === 'string' && !COMMON_KEY.test(key) && has(key);
      const hasValue =
        key !== 'name' &&
        !path.includes('labels') &&
        typeof value === 'string' &&
        value.length >= MIN_VALUE_LENGTH &&
        has(value);
      return (hasKey || hasValue) && !isElsewhere(path) ? { path, score: 2 * Number(hasValue) + Number(hasKey) } : [];
    });
  const best = Math.max(...scored.map(({ score }) => score));
  const deepest = scored.filter(
    ({ path, score }) =>
      score === best &&
      !scored.some((other) => other.score === best && other.path.length > path.length && startsWith(other.path, path)),
  );
  if (deepest.length === 1) return deepest[0]?.path;
  return deepest.length === 0 && named.length === 1 ? named[0]?.path : undefined;
}
