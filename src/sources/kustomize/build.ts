// Gathers all that a kustomization reaches.

import { remember } from '../../base/collections.ts';
import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import { assign, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { Blob } from '../../tree/blob.ts';
import { isUnder, joinPath, leavesRoot, relativePath } from '../../tree/paths.ts';
import { embeddedHome, foreignHome, readDocuments, type Sourced } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import type { RenderSession } from '../session.ts';
import type { Capabilities } from '../unit.ts';
import { chartEntries, isChartGenerator } from './chart-entries.ts';
import {
  canonical,
  isInline,
  KUSTOMIZATION_NAMES,
  type Reference,
  referencesOf,
  referencesOfBuiltin,
} from './fields.ts';
import { type Kustomization, type Layer, readKustomization, type Text } from './layer.ts';
import { isRemote, parseRemoteBase } from './remote.ts';

/** What a reference leads to, and the name under which kustomize finds it in the copy. */
interface Loaded {
  content: Layer | Text;
  name: string;
}

/** The fields that a folder of generator or transformer configurations may have: they cannot change what is read. */
const PLAIN_FIELDS = [
  'apiVersion',
  'kind',
  'metadata',
  'resources',
  'bases',
  'namespace',
  'namePrefix',
  'nameSuffix',
  'commonLabels',
  'commonAnnotations',
];

/**
 * Gathers everything that a kustomization reaches into one set of files. Kustomize runs on that copy, with charts
 * already inflated and downloads already made, so it needs no network, helm or git, and can read nothing else.
 */
export class Build {
  readonly files = new Map<string, Blob>();
  readonly layers: Layer[] = [];
  /** Some layer reads a file above its own folder, which kustomize allows only on request. */
  readsAbove = false;
  private readonly prefixes = new Map<FileSource, string>();
  private readonly loading = new Set<string>();
  private readonly loaded = new Map<string, Layer>();

  private readonly generatedCharts = new Map<Layer, Sourced[]>();

  constructor(
    private readonly session: RenderSession,
    private readonly capabilities?: Capabilities,
  ) {}

  /** Where a path of some space lies in the copy. */
  staged(fileSource: FileSource, path: string): string {
    return joinPath(
      remember(this.prefixes, fileSource, () => `t${this.prefixes.size}`),
      path,
    );
  }

  /** After a failure: whether the fault lies in this kustomization or in one that it uses. */
  isLoading({ fileSource, folder }: Kustomization): boolean {
    return this.loading.has(this.staged(fileSource, folder));
  }

  async load(kustomization: Kustomization, above: string[] = []): Promise<Layer> {
    const { fileSource, folder, origin, given } = kustomization;
    const here = this.staged(fileSource, folder);
    this.loading.add(here);
    const layer: Layer = { ...kustomization, resources: [], components: [], configs: [], files: new Map() };
    let { spec } = kustomization;
    for (const reference of referencesOf(spec)) {
      const name = await this.follow(layer, reference, () => origin.locate(reference.path), [...above, here]);
      if (name !== reference.target) spec = objectAt(assign(spec, reference.path, reference.prefix + name));
    }
    const rendered = given ? [given] : [];
    for (const entry of [...chartEntries(kustomization), ...(this.generatedCharts.get(layer) ?? [])]) {
      const { inflateChart } = await import('./helm-charts.ts');
      rendered.push(await inflateChart(kustomization, entry, this.session, this.capabilities));
    }
    if (rendered.length > 0) {
      const { helmCharts: _charts, helmGlobals: _globals, helmChartInflationGenerator: _older, ...rest } = spec;
      spec = {
        ...rest,
        resources: [...listAt(spec, 'resources'), ...rendered.map(({ blob }) => this.addBeside(layer, blob))],
      };
      layer.resources.push(...rendered);
    }
    const untouched = spec === kustomization.spec ? kustomization.blob : undefined;
    for (const name of KUSTOMIZATION_NAMES) this.files.delete(joinPath(here, name));
    this.files.set(joinPath(here, 'kustomization.yaml'), untouched ?? new Blob(JSON.stringify(spec)));
    this.layers.push(layer);
    this.loading.delete(here);
    return layer;
  }

  private addBeside({ fileSource, folder }: Kustomization, blob: Blob, name = 'added.yaml'): string {
    const path = `.podgate-${this.files.size}/${name}`;
    this.files.set(this.staged(fileSource, joinPath(folder, path)), blob);
    return path;
  }

  /** Reads what a reference names into the layer, and returns the name that the copy must use for it. */
  private async follow(layer: Layer, reference: Reference, entry: () => Trace, above: string[]): Promise<string> {
    const { role, target, path } = reference;
    if (role === 'config' && isInline(target)) {
      const inline = { blob: new Blob(target), home: embeddedHome({ origin: layer.origin, path }) };
      return (await this.addConfigs(layer, inline, entry)) ?? target;
    }
    const { content, name } = await (isRemote(target)
      ? this.download(layer, reference, entry, above)
      : this.open(layer, reference, entry, above));
    if (role === 'config') return (await this.addConfigs(layer, content, entry)) ?? name;
    if (role === 'resource') layer.resources.push(content);
    else if (role === 'component' && 'spec' in content) layer.components.push(content);
    else if (role === 'file' && 'home' in content) layer.files.set(target, content);
    else throw new InputError(`${target} must be a ${role === 'file' ? 'file' : 'folder'}`, entry());
    return name;
  }

  private async open(layer: Layer, { role, target }: Reference, entry: () => Trace, above: string[]): Promise<Loaded> {
    const { fileSource, folder } = layer;
    const path = leavesRoot(target) && !target.startsWith('..') ? target : joinPath(folder, target);
    if (role !== 'file' && blamed(entry, () => fileSource.tree.typeOf(path)) === 'folder') {
      const real = fileSource.tree.realPath(path);
      const name = real === path ? target : relativePath(folder, real);
      return { content: await this.loadFolder(fileSource, real, entry, above), name };
    }
    const blob = fileSource.require(path, entry);
    fileSource.claim(path);
    this.files.set(this.staged(fileSource, path), blob);
    this.readsAbove ||= !isUnder(path, folder);
    return { content: { blob, home: fileSource.home(path) }, name: target };
  }

  private async loadFolder(
    fileSource: FileSource,
    folder: string,
    entry: () => Trace,
    above: string[],
  ): Promise<Layer> {
    const key = this.staged(fileSource, folder);
    if (above.includes(key)) {
      const chain = [...above.slice(above.indexOf(key)), key].map((step) => step.replace(/^t\d+\/?/, '') || '.');
      throw new InputError(`kustomizations include each other in a cycle: ${chain.join(' -> ')}`, entry());
    }
    if (above.length > 50) throw new InputError('kustomizations nest over the limit of 50', entry());
    const kustomization = this.loaded.get(key) ?? readKustomization(fileSource, folder);
    if (!kustomization) throw new InputError(`${folder} has no kustomization.yaml`, entry());
    const layer = this.loaded.get(key) ?? (await this.load(kustomization, above));
    this.loaded.set(key, layer);
    return layer;
  }

  private async download(
    layer: Layer,
    { role, target }: Reference,
    entry: () => Trace,
    above: string[],
  ): Promise<Loaded> {
    const { fetcher } = this.session.context;
    const base = role === 'file' ? undefined : parseRemoteBase(target);
    if (!base) {
      const blob = await blamedLater(entry, fetcher.file(target));
      // A generator takes its key from the file's name. The query may hold a token.
      const name = this.addBeside(layer, blob, /[\w-][\w.-]*(?=$|\?)/.exec(target)?.[0]);
      return { content: { blob, home: foreignHome(target, entry) }, name };
    }
    const fileSource = FileSource.foreign(await blamedLater(entry, fetcher.git(base)), base.url, entry);
    const folder = blamed(entry, () => fileSource.tree.realPath(joinPath(base.folder)));
    const content = await this.loadFolder(fileSource, folder, entry, above);
    return {
      content,
      name: relativePath(this.staged(layer.fileSource, layer.folder), this.staged(fileSource, folder)),
    };
  }

  private configsIn(content: Layer['resources'][number], entry: () => Trace): Sourced[] {
    if ('home' in content) return readDocuments(content.home, content.blob.text, 'kustomize');
    if (!('spec' in content) || Object.keys(content.spec).some((field) => !PLAIN_FIELDS.includes(field))) {
      throw new InputError(
        'a folder of generators or transformers may only list, name and label them',
        entry(),
        'unsupported',
      );
    }
    return content.resources.flatMap((resource) => this.configsIn(resource, entry));
  }

  /** Charts are rendered here, so where there are any, this returns the name of a file that holds the other configurations. */
  private async addConfigs(layer: Layer, content: Layer | Text, entry: () => Trace): Promise<string | undefined> {
    const configs = this.configsIn(content, entry);
    const others = configs.filter(({ value }) => !isChartGenerator(value));
    for (const { value: written, origin } of others) {
      const value = canonical(written);
      const kind = stringAt(value, 'kind') ?? 'this configuration';
      const isPlugin = stringAt(value, 'apiVersion') !== 'builtin' || kind.endsWith('List');
      if (isPlugin)
        throw new InputError(
          `${kind} is a Kustomize plugin, and none is run; scan its output with --generator`,
          entry(),
          'unsupported',
        );
      for (const reference of referencesOfBuiltin(value)) {
        const at = (): Trace => origin.locate(reference.path);
        if (isRemote(reference.target))
          throw new InputError(`${kind} names a URL, which is not supported here`, at(), 'unsupported');
        await this.follow(layer, reference, at, []);
      }
      layer.configs.push({ value, origin });
    }
    if (others.length === configs.length) return undefined;
    remember(this.generatedCharts, layer, () => []).push(...configs.filter((one) => !others.includes(one)));
    return this.addBeside(layer, new Blob(others.map(({ value }) => `---\n${JSON.stringify(value)}\n`).join('')));
  }
}
