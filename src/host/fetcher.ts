// Decides what may be downloaded, and downloads each thing once.

import pLimit from 'p-limit';
import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { parseRemote } from '../base/url.ts';
import type { ImageReference } from '../images/reference.ts';
import { Blob } from '../tree/blob.ts';
import { type Entry, Tree } from '../tree/tree.ts';
import type { Cache } from './cache.ts';
import type {
  Access,
  ArtifactReference,
  ChartReference,
  Download,
  GitReference,
  ModuleReference,
} from './download/access.ts';
import { submoduleUrl } from './download/submodules.ts';

export interface FetchPolicy {
  enabled: boolean;
  /** When not empty, the only hosts to contact. Only a listed host may be reached without https. */
  hosts: readonly string[];
  seconds?: number;
}

const PINNED = /^(?:v?\d+\.\d+\.\d+(?:[-+_][\w.+-]+)?|(?:sha256:)?[0-9a-f]{40,64})$/;
const PARALLEL_DOWNLOADS = 4;
const MAX_SUBMODULE_DEPTH = 8;
/** Whoever lists docker.io means the hosts that serve it too. */
const DOCKER_HUB = /^(?:(?:index|registry-1|auth)\.docker\.io|production\.cloud(?:flare|front)\.docker\.com)$/;

/** The only way to the network. With `--fetch` off, each method says what it would have needed. */
export class Fetcher {
  private readonly limit = pLimit(PARALLEL_DOWNLOADS);
  private readonly downloads = new Map<string, Promise<Blob>>();
  private readonly trees = new Map<string, Promise<Tree>>();
  private readonly access: Access;

  constructor(
    private readonly policy: FetchPolicy,
    private readonly cache: Cache | undefined,
  ) {
    this.access = { seconds: policy.seconds, check: (url, how) => this.check(url, how) };
  }

  /** Something was wanted from elsewhere, whether or not it could be had. */
  get wasAsked(): boolean {
    return this.downloads.size > 0;
  }

  /** A packaged chart. */
  chart(reference: ChartReference): Promise<Blob> {
    const { repository, name, version } = reference;
    const what = `chart ${name}${version ? ` ${version}` : ''} from ${repository}`;
    // What an alias stands for is known only to helm, so the policy could not be checked for a kept copy.
    const pinned = PINNED.test(version ?? '') && parseRemote(repository) !== undefined;
    const download = async (): Promise<Download> =>
      (await import('./download/chart.ts')).downloadChart(reference, this.access);
    return this.once(what, repository, pinned, download, reference.byHelm && !pinned ? ' by helm' : '');
  }

  git(reference: GitReference): Promise<Tree> {
    const { url, ref, range, submodules = true } = reference;
    return remember(this.trees, JSON.stringify([url, ref, range, submodules]), async () =>
      Tree.ofEntries(new Map(await this.commit(reference, 0))),
    );
  }

  /** A submodule that cannot be had fails only what reads it. */
  private async commit(reference: GitReference, depth: number): Promise<[string, Entry][]> {
    const { url, ref, range } = reference;
    const what = `${url}${ref || range ? ` at ${ref ?? range}` : ''}`;
    const pinned = !range && PINNED.test(ref?.replace(/^refs\/tags\//, '') ?? '');
    const module = (): Promise<typeof import('./download/git.ts')> => import('./download/git.ts');
    const download = async (): Promise<Download> =>
      (await module()).downloadCommit(reference, this.access, pinned && !!this.cache);
    const packed = await this.once(what, url, pinned, download, ` in ${range}, submodules listed`);
    const { entries, submodules } = (await module()).readPackedCommit(packed.bytes);
    if (reference.submodules === false) return entries;
    const inner = submodules.map(async ({ path, id, url: written }): Promise<[string, Entry][]> => {
      try {
        if (depth >= MAX_SUBMODULE_DEPTH) throw new InputError('submodules are nested too deeply');
        const files = await this.commit({ url: submoduleUrl(written, url), ref: id }, depth + 1);
        return files.map(([file, entry]) => [`${path}/${file}`, entry]);
      } catch (cause) {
        if (!(cause instanceof InputError)) throw cause;
        const error = new InputError(`${path} is a submodule: ${cause.message}`, undefined, cause.code);
        return [[path, { type: 'unavailable', id, error }]];
      }
    });
    return [...entries, ...(await Promise.all(inner)).flat()];
  }

  /** A layer of an OCI artifact, as a .tgz. */
  artifact(reference: ArtifactReference): Promise<Blob> {
    const { url, ref = 'latest', range, filter, mediaType } = reference;
    const details = [filter && `tags matching ${filter}`, mediaType].filter(Boolean).join(', ');
    const what = `the artifact ${url} at ${range ?? ref}${details && ` (${details})`}`;
    return this.once(what, url, !range && PINNED.test(ref), async () =>
      (await import('./download/artifact.ts')).downloadArtifact(reference, this.access),
    );
  }

  /** The objects of an instance. They may hold its secrets, so they are not kept. */
  timoniBuild(reference: ModuleReference): Promise<Blob> {
    const { url, version } = reference;
    const build = async (): Promise<Download> => ({
      content: await (await import('./download/timoni.ts')).buildRemoteModule(reference, this.access),
      isPublic: false,
    });
    return this.once(`the module ${url} at ${version}`, url, false, build, JSON.stringify(reference));
  }

  file(url: string): Promise<Blob> {
    const pinned = url.split('/').some((segment) => PINNED.test(segment));
    return this.once(url, url, pinned, async () => (await import('./download/file.ts')).downloadFile(url, this.access));
  }

  /** The user that an image runs as. Only `--images` leads here, and it needs no `--fetch`. */
  imageUser(image: ImageReference): Promise<string> {
    return this.limit(async () =>
      (await import('./download/image.ts')).downloadImageUser(image, this.access, this.cache),
    );
  }

  private check(url: string, how?: string): { listed: boolean } {
    const remote = parseRemote(url);
    if (!remote)
      throw new InputError(
        how ? `${how} to no URL that can be downloaded` : 'that is not a URL that can be downloaded',
      );
    const { scheme, host, port } = remote;
    const names = [
      host,
      `${host}:${port || (scheme === 'http' ? 80 : 443)}`,
      ...(DOCKER_HUB.test(host) ? ['docker.io'] : []),
    ];
    const listed = this.policy.hosts.some((entry) => names.includes(entry.toLowerCase()));
    const name = port ? `${host}:${port}` : host;
    const subject = how ? `${how} to ${name}, which` : name;
    if (!listed && this.policy.hosts.length > 0)
      throw new InputError(`${subject} is not listed under fetch.hosts; add it there to allow this`);
    if (!listed && scheme !== 'https' && scheme !== 'oci')
      throw new InputError(`${scheme} is allowed only for hosts listed under fetch.hosts, and ${name} is not one`);
    return { listed };
  }

  /** What is pinned is downloaded once and kept; what can move is downloaded once in each run. */
  private once(
    what: string,
    url: string,
    pinned: boolean,
    download: () => Promise<Download>,
    detail = '',
  ): Promise<Blob> {
    const key = `download ${url} ${what}${detail}`;
    return remember(this.downloads, key, async () => {
      if (!this.policy.enabled)
        throw new InputError(
          `needs ${what}, which is not in the repository; run with --fetch`,
          undefined,
          'needs-fetch',
        );
      try {
        if (parseRemote(url)) this.check(url);
        const cache = pinned ? this.cache : undefined;
        const cached = cache?.shared().get(key) ?? cache?.get(key);
        if (cached) return new Blob(cached);
        const { content, isPublic } = await this.limit(download);
        (isPublic ? cache?.shared() : cache)?.set(key, content);
        return new Blob(content);
      } catch (error) {
        if (!(error instanceof InputError) || error.code === 'unsupported') throw error;
        throw new InputError(
          `could not download ${what}: ${error.message}`,
          undefined,
          error.code === 'runner' ? 'runner' : 'download-failed',
        );
      }
    });
  }
}
