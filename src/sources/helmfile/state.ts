// Loads one helmfile for one environment: its parts in order, each with its bases and the values known so far.

import { InputError, tolerant } from '../../base/errors.ts';
import { isObject, objectAt, type Path, stringAt } from '../../base/json.ts';
import { pinned, type Trace } from '../../base/origin.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { readDocuments, type Sourced } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import { layered } from '../gitops/layered.ts';
import type { RenderSession } from '../session.ts';
import { type LocatedFile, locateFiles } from './files.ts';
import { unknownKey } from './keys.ts';
import { fieldsIn, itemsIn } from './layers.ts';
import { HelmfileTemplates, type TemplateData } from './templates.ts';
import { readSecrets, readValues, type ValuesReading } from './values.ts';

const SETS_VALUES = /^(?:environments|bases|values):/;

/** Helmfile 0 took every file as a template. Helmfile 1 takes only a `.gotmpl`, so its other files are valid YAML. */
function isTemplate({ fileSource, path }: LocatedFile, text: string): boolean {
  if (path.endsWith('.gotmpl') || !text.includes('{{')) return path.endsWith('.gotmpl');
  return (
    text.includes('{{`') ||
    /^\s*\{\{-?\s*(?:if|range|\$)/m.test(text.replace(/^ {6}.*/gm, '')) ||
    !tolerant(() => readDocuments(fileSource.home(path), text))
  );
}

/** Helmfile 0 rendered a part twice, so that it could use the values that it declares. This is what the first pass needs. */
function valuesSection(text: string): string {
  const blocks = text.split(/^(?=[a-zA-Z]+:)/m);
  return blocks
    .map((block) => (SETS_VALUES.test(block) ? block.replace(/^\{\{.*/gm, '') : block.replace(/[^\n]/g, '')))
    .join('');
}

export class HelmfileState {
  readonly home: Folder;
  /** Each part of the file after its bases. */
  readonly parts: Sourced[][] = [];
  readonly declared = new Set<string>();
  private readonly defaults: Sourced[] = [];
  private readonly environmentValues: Sourced[] = [];

  /** @param overrides the values that the helmfile above passes down. */
  constructor(
    private readonly file: LocatedFile,
    readonly environment: string,
    private readonly overrides: Sourced[],
    private readonly session: RenderSession,
  ) {
    this.home = { fileSource: file.fileSource, folder: folderOf(file.path) };
  }

  get data(): TemplateData {
    const none = { value: {}, origin: pinned(() => this.file.fileSource.home(this.file.path).trace(1)) };
    return {
      environment: this.environment,
      values: layered([none, ...this.defaults, ...this.environmentValues, ...this.overrides]),
    };
  }

  /** False if it declares environments, and not this one. */
  get hasEnvironment(): boolean {
    return this.environment === 'default' || this.declared.size === 0 || this.declared.has(this.environment);
  }

  /** `apps.lock` for `apps.yaml`, unless the file names another. */
  get lockFile(): string {
    const own = `${nameOf(this.file.path).replace(/(?:\.ya?ml)?(?:\.gotmpl)?$/, '')}.lock`;
    return joinPath(this.home.folder, stringAt(this.setting('lockFilePath')?.value) ?? own);
  }

  /** A key that podgate does not apply, outside the releases. */
  get unknownKey(): InputError | undefined {
    const layers = this.parts.flat();
    return (
      unknownKey('file', layers) ??
      unknownKey('helmDefaults', fieldsIn(layers, 'helmDefaults')) ??
      unknownKey('repository', itemsIn(layers, 'repositories')) ??
      unknownKey('environment', fieldsIn(layers, 'environments', this.environment))
    );
  }

  setting(...path: Path): Sourced | undefined {
    return fieldsIn(this.parts.flat(), ...path).at(-1);
  }

  /** A base's items come before the part's own, and a later part's take the place of an earlier one's. */
  list(field: string): Sourced[] {
    return this.parts.map((layers) => itemsIn(layers, field)).findLast(({ length }) => length > 0) ?? [];
  }

  private async takeValues(layer: Sourced): Promise<void> {
    const { home, data, session, environment } = this;
    for (const name of Object.keys(objectAt(layer.value, 'environments'))) this.declared.add(name);
    const own = fieldsIn([layer], 'environments', environment);
    const reading: ValuesReading = { home, data, session, onMissing: stringAt(own[0]?.value, 'missingFileHandler') };
    const templates = new HelmfileTemplates(home, data, session);
    const entries = (field: string): Sourced[] =>
      itemsIn(own, field).map((one) => (typeof one.value === 'string' ? templates.filled(one) : one));
    this.defaults.push(...(await readValues(itemsIn([layer], 'values'), { ...reading, onMissing: undefined })));
    const values = await readValues(entries('values'), reading);
    if (stringAt(own[0]?.value, 'mergeStrategy') === 'fallback') values.reverse();
    this.environmentValues.push(...values, ...(await readSecrets(entries('secrets'), reading)));
  }

  /** Returns the document after its bases. */
  private async take(document: Sourced, isBase: boolean): Promise<Sourced[]> {
    if (!isObject(document.value)) throw new InputError('a helmfile must hold a map', document.origin.locate([]));
    const layers: Sourced[] = [];
    for (const { value, origin } of itemsIn([document], 'bases')) {
      const line = (): Trace => origin.locate([]);
      if (isBase) throw new InputError('a base cannot have bases of its own', line());
      const [base] = await locateFiles(this.home, `${value}`, line, this.session);
      if (!base) throw new InputError(`${value} does not exist`, line());
      layers.push(...(await this.read(base, line, true)).flat());
    }
    await this.takeValues(document);
    return [...layers, document];
  }

  private async read(file: LocatedFile, namedAt: () => Trace, isBase: boolean): Promise<Sourced[][]> {
    const { fileSource, path } = file;
    const text = fileSource.require(path, namedAt).text.replaceAll('\r\n', '\n');
    const home = fileSource.home(path);
    fileSource.claim(path);
    const parts: Sourced[][] = [];
    const takeAll = async (documents: Sourced[]): Promise<Sourced[]> => {
      const layers: Sourced[] = [];
      for (const document of documents) layers.push(...(await this.take(document, isBase)));
      return layers;
    };
    if (!isTemplate(file, text)) {
      for (const document of readDocuments(home, text)) parts.push(await takeAll([document]));
      return parts;
    }
    let line = 1;
    for (const part of text.split('\n---\n')) {
      const render = (source: string): Sourced[] =>
        new HelmfileTemplates(this.home, this.data, this.session).documents(home, source, line);
      const isOld = !path.endsWith('.gotmpl') || /^environments:/m.test(part);
      if (isOld && /^releases:/m.test(part)) await takeAll(tolerant(() => render(valuesSection(part))) ?? []);
      if (this.hasEnvironment || isBase) parts.push(await takeAll(render(`${part}\n`)));
      line += part.split('\n').length + 1;
    }
    return parts;
  }

  async load(namedAt: () => Trace): Promise<this> {
    this.parts.push(...(await this.read(this.file, namedAt, false)));
    return this;
  }
}
