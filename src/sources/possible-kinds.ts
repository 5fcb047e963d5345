// Tells which kinds the text of an unrendered unit rules out. It proves nothing about a name, a namespace or a value.

import { lazy, remember } from '../base/collections.ts';
import type { RenderJob } from '../host/render-job.ts';
import type { RegisteredKind } from '../kube/kinds.ts';
import { CONFIG_KINDS } from '../kube/kinds.ts';
import type { Blob } from '../tree/blob.ts';
import { mayHoldBase64, withoutEscapes } from '../yaml/peek.ts';
import { mayComputeKind } from './computed-kinds.ts';

interface ScannedText {
  text: string;
  /** The capitalised words that stand where a value can. */
  words: ReadonlySet<string>;
  /** It may make a kind that it does not spell out. */
  hidesKinds: boolean;
  holds(marker: RegExp): boolean;
}

/** After another plain word, as in "a web Application", a word is part of a sentence and no value of its own. */
const VALUE_WORD = /\b(?=[A-Z])(?<![.$-]|(?:^|[ \t])[A-Za-z]+ )([A-Z]\w+?)(?:List)?[ \t]*(?=["'`{,}#\\]|$)/gm;
/** A chart's files that helm makes no object of, unless a template reads them. */
const NOT_A_TEMPLATE =
  /^chart\/(?!(?:.*\/)?templates\/)(?:.*\/)?(?:(?:ci|crds|docs?|examples?|tests?|unittests?)\/|[^/]*(?:\.md|\.md\.gotmpl|schema\.json)$)/;

const scannedBlobs = new WeakMap<Blob, ScannedText>();

function scanText(written: string): ScannedText {
  const plain = withoutEscapes(written);
  const text = plain === written ? written : `${written}\n${plain}`;
  // Many releases share a chart, and many kinds a marker.
  const found = new Map<RegExp, boolean>();
  return {
    text,
    holds: (marker) => remember(found, marker, () => marker.test(text)),
    words: new Set(Array.from(text.matchAll(VALUE_WORD), ([, word = '']) => word)),
    hidesKinds: mayHoldBase64(text) || mayComputeKind(text),
  };
}

export class PossibleKinds {
  private readonly texts: ScannedText[] = [];

  addText(text: string): void {
    this.texts.push(scanText(text));
  }

  addJob({ args, files }: RenderJob): void {
    this.addText(args.filter((arg) => !arg.startsWith('--api-versions')).join('\n'));
    const readsFiles = lazy(() =>
      [...files].some(([path, { bytes }]) => !NOT_A_TEMPLATE.test(path) && bytes.includes('.Files')),
    );
    for (const [path, blob] of files)
      if (!NOT_A_TEMPLATE.test(path) || readsFiles())
        this.texts.push(remember(scannedBlobs, blob, () => scanText(blob.text)));
  }

  /** False only if no object of any of these kinds can come of the text. */
  includesAny(kinds: readonly RegisteredKind[]): boolean {
    const some = (test: (scanned: ScannedText) => boolean): boolean => this.texts.some(test);
    const isNamed = (kind: string): boolean =>
      some(({ words, hidesKinds }) => hidesKinds || words.has(kind)) ||
      (CONFIG_KINDS.some((one) => one.kind === kind) &&
        some(({ text }) => /(?:configMap|secret)Generator/i.test(text)));
    return kinds.some(
      ({ kind, group, containing }) =>
        isNamed(kind) &&
        // A chart often takes a built-in group from a helper or from the cluster's capabilities.
        (!group.includes('.') || group.endsWith('.k8s.io') || some(({ text }) => text.includes(group))) &&
        (!containing || some(({ holds }) => holds(containing))),
    );
  }
}
