// Decides whether an upgrade can render other pods than an install, and which of its objects are then added.

import { remember } from '../../base/collections.ts';
import { type Json, objectAt } from '../../base/json.ts';
import { noteAt, type Origin } from '../../base/origin.ts';
import { type KindRegistry, makesPods } from '../../kube/kinds.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import { nameOf } from '../../tree/paths.ts';
import type { Chart } from './chart.ts';
import { hooksOf } from './hooks.ts';
import type { Release } from './release.ts';

/** A revision that is only printed, as in a Job's name, makes no other pod. */
const ASKS =
  /\.Is(?:Upgrade|Install)\b|(?:\b(?:eq|ne|[gl][te])\s|:=)[^}\n]{0,80}\.Release\.Revision|\.Release\.Revision[^}\n]{0,80}\|\s*(?:eq|ne|[gl][te])\s/;
const DEFINE = /\{\{-?\s*define\s+"([^"]+)"/;
const NEVER_MATTERS =
  /^["']?(?:Secret|ConfigMap|Service|Ingress|PersistentVolumeClaim|CustomResourceDefinition)["']?\s*$/;

const asking = new WeakMap<Blob, boolean>();

function asks(blob: Blob): boolean {
  const mentions = (): boolean => ['.IsUpgrade', '.IsInstall', '.Revision'].some((word) => blob.bytes.includes(word));
  return remember(asking, blob, () => mentions() && ASKS.test(blob.text));
}

function filesOf({ files, subcharts }: Chart): [string, Blob][] {
  return [...files, ...subcharts.flatMap(filesOf)].filter(([path]) => !path.endsWith('.md'));
}

/** The named templates that ask, or that include one that does. */
function askingNames(templates: string[]): string[] {
  const bodies = templates.flatMap((text) =>
    text
      .split(DEFINE)
      .flatMap((part, index, parts) => (index % 2 ? [{ name: part, body: parts[index + 1] ?? '' }] : [])),
  );
  const names = new Set(bodies.filter(({ body }) => ASKS.test(body)).map(({ name }) => name));
  for (const known of names) for (const { name, body } of bodies) if (body.includes(`"${known}"`)) names.add(name);
  return [...names];
}

function mayPrintPods(path: string, text: string): boolean {
  if (nameOf(path).startsWith('_') || nameOf(path) === 'NOTES.txt') return false;
  const kinds = [...text.matchAll(/^kind:\s*(.*)/gm)].map(([, kind = '']) => kind);
  return kinds.length === 0 || !kinds.every((kind) => NEVER_MATTERS.test(kind));
}

export function mayDifferOnUpgrade({ chart, values, capabilities }: Release): boolean {
  if (!capabilities.installs) return false;
  // Values and other files may be run by `tpl`.
  if (values.some(({ blob, value }) => (blob ? asks(blob) : ASKS.test(JSON.stringify(value))))) return true;
  const files = filesOf(chart);
  const own = files.filter(([, blob]) => asks(blob));
  if (own.length === 0 || own.some(([path]) => !path.startsWith('templates/'))) return own.length > 0;
  const templates = files.filter(([path]) => path.startsWith('templates/'));
  const names = askingNames(templates.map(([, { text }]) => text));
  return templates.some(
    ([path, blob]) =>
      mayPrintPods(path, blob.text) && (asks(blob) || names.some((name) => blob.text.includes(`"${name}"`))),
  );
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

const UNREAD_FIELD = /^(?:env|envFrom|args|command|replicas|resources|matchLabels)$/;
const READ_METADATA = /inject|seccomp|apparmor|scc|istio|linkerd|vault/i;

function whatAdmissionReads(key: string, value: Json): Json | undefined {
  if (UNREAD_FIELD.test(key)) return undefined;
  // A hook's name often holds the revision.
  if (/name$/i.test(key) && typeof value === 'string') return value.replace(/\d+/g, '');
  if (key !== 'labels' && key !== 'annotations') return value;
  const read = Object.entries(objectAt(value)).filter(([name]) => READ_METADATA.test(name));
  return read.length > 0 ? read : undefined;
}

/** The workloads that admission could tell from the install's, and any other object that the install lacks. */
export function onlyInUpgrade(installed: Manifest[], upgraded: Manifest[], kinds: KindRegistry): Manifest[] {
  const keyOf = (object: Manifest): string =>
    makesPods(kinds.roleOf(object))
      ? JSON.stringify(object.value, whatAdmissionReads)
      : [typeOf(object), object.namespace, object.name].join();
  const known = new Set(installed.map(keyOf));
  const runs = (hooks: string[]): boolean => hooks.length === 0 || hooks.some((hook) => !hook.endsWith('-install'));
  return upgraded
    .filter((object) => !known.has(keyOf(object)) && runs(hooksOf(object.value)))
    .map((object) => ({ ...object, origin: noted(object.origin) }));
}
