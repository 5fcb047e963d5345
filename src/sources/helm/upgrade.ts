// Decides whether an upgrade can render other pods than an install, and which of its objects are then added.

import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/collections.ts';
import { noteAt, type Origin } from '../../base/origin.ts';
import { type KindRegistry, makesPods } from '../../kube/kinds.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import type { Chart } from './chart.ts';
import { hooksOf } from './hooks.ts';
import type { Release } from './release.ts';

const ASKS = /[."`](?:IsUpgrade|IsInstall|Revision)\b/;

function textsOf({ files, subcharts }: Chart): string[] {
  const own = [...files].flatMap(([path, { text }]) => (/\.md$|NOTES\.txt$|^crds\//.test(path) ? [] : text));
  return [...own, ...subcharts.flatMap(textsOf)];
}

/** Values and other files count too, since `tpl` may run them. */
export function mayDifferOnUpgrade({ chart, values, capabilities }: Release): boolean {
  const texts = (): string[] => [...values.map(({ value }) => JSON.stringify(value)), ...textsOf(chart)];
  return capabilities.installs === true && texts().some((text) => ASKS.test(text));
}

function noted(origin: Origin): Origin {
  return {
    rewrite: (changes) => origin.rewrite(changes),
    locate(path) {
      const trace = origin.locate(path);
      return {
        ...trace,
        related: [...trace.related, noteAt(origin.locate(['kind']), 'only an upgrade renders this so')],
      };
    },
  };
}

/** The workloads that differ from the install's in any way, and any other object that the install lacks. */
export function onlyInUpgrade(installed: Manifest[], upgraded: Manifest[], kinds: KindRegistry): Manifest[] {
  // A hook's name often holds the revision.
  const keyOf = (object: Manifest): string =>
    [typeOf(object), object.namespace, object.name.replace(/\d+/g, '')].join();
  const known = groupBy(installed, keyOf);
  const runs = (hooks: string[]): boolean => hooks.length === 0 || hooks.some((hook) => !hook.endsWith('-install'));
  return upgraded.flatMap((object) => {
    const namesakes = known.get(keyOf(object)) ?? [];
    const isWorkload = makesPods(kinds.roleOf(object));
    const old = namesakes.find(({ name }) => name === object.name) ?? (isWorkload ? namesakes[0] : undefined);
    const isSame = old && (!isWorkload || isDeepStrictEqual(old.value, object.value));
    return isSame || !runs(hooksOf(object.value))
      ? []
      : { ...object, origin: noted(object.origin), upgradeOf: old?.value };
  });
}
