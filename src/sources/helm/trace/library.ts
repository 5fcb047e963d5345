// Gathers the templates of a chart and its subcharts.

import { posix } from 'node:path';
import { compareText, lazy, remember } from '../../../base/collections.ts';
import { stringAt } from '../../../base/json.ts';
import { parseTemplate } from '../../../gotemplate/parse.ts';
import { Rope } from '../../../gotemplate/rope.ts';
import type { Node, Program } from '../../../gotemplate/syntax.ts';
import type { Blob } from '../../../tree/blob.ts';
import { allScopes, type Scope } from './scopes.ts';

export interface TemplateFile {
  /** As helm names it, such as `stack/charts/metrics/templates/job.yaml`. */
  name: string;
  scope: Scope;
  blob: Blob;
  /** It only holds named templates, and helm does not run it. */
  isPartial: boolean;
}

// A chart's variants, and the trial renders of fixes, share their blobs.
const programs = new WeakMap<Blob, Map<string, Program>>();

/** Throws `TemplateSyntaxError`. */
export function programOf({ name, blob }: Pick<TemplateFile, 'name' | 'blob'>): Program {
  const byName = remember(programs, blob, () => new Map());
  return remember(byName, name, () => parseTemplate(new Rope([{ text: blob.text, tag: { template: name, line: 1 } }])));
}

function filesOf(scope: Scope): TemplateFile[] {
  const isLibrary = stringAt(scope.chart.metadata.value, 'type') === 'library';
  return [...scope.chart.files].flatMap(([path, blob]) => {
    const isPartial = posix.basename(path).startsWith('_');
    if (!path.startsWith('templates/') || (isLibrary && !isPartial)) return [];
    return [{ name: `${scope.folder}/${path}`, scope, blob, isPartial }];
  });
}

/** The templates of a chart and its subcharts, which share one space of names. */
export class Library {
  /** In helm's order, the deepest first. Of two definitions of a name the later wins. */
  readonly files: ReadonlyMap<string, TemplateFile>;

  readonly defines = lazy(() => {
    const defines = new Map<string, Node[]>();
    for (const file of this.files.values()) {
      if (!/\{\{-?\s*(?:define|block)\b/.test(file.blob.text)) continue;
      for (const [name, body] of programOf(file).defines)
        if (body.length || !defines.has(name)) defines.set(name, body);
    }
    return defines;
  });

  constructor(top: Scope) {
    const depthOf = ({ name }: TemplateFile): number => name.split('/').length;
    const files = allScopes(top).flatMap(filesOf);
    files.sort((a, b) => depthOf(b) - depthOf(a) || compareText(b.name, a.name));
    this.files = new Map(files.map((file) => [file.name, file]));
  }

  /** A named template, or a whole file. */
  lookUp(name: string): Node[] | undefined {
    const file = this.files.get(name);
    return file ? programOf(file).body : this.defines().get(name);
  }
}
