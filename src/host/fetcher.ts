// Decides what may be downloaded, and downloads each thing once.

import pLimit from 'p-limit';
import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { parseRemote, withoutCredentials } from '../base/url.ts';
import type { ImageReference } from '../images/reference.ts';
import { Blob } from '../tree/blob.ts';
import type { Tree } from '../tree/tree.ts';
import type { Cache } from './cache.ts';
import type { Access, ArtifactReference, ChartReference, GitReference, ModuleReference } from './download/access.ts';

export interface FetchPolicy {
  enabled: boolean;
  /** When not empty, the only hosts to contact. Only a listed host may be reached without https. */
  hosts: readonly string[];
  seconds?: number;
}

const PINNED = /^(?:v?\d+\.\d+\.\d+(?:[-+_][\w.+-]+)?|(?:sha256:)?[0-9a-f]{40,64})$/;
const PARALLEL_DOWNLOADS = 4;

/** The only way to the network. With `--fetch` off, each method says what it would have needed. */
export class Fetcher {
  private readonly limit = pLimit(PARALLEL_DOWNLOADS);
  private readonly downloads = new Map<string, Promise<Blob>>();
  private readonly trees = new WeakMap<Blob, Tree>();

  constructor(
    private readonly policy: FetchPolicy,
    private readonly cache: Cache | undefined,
  ) {}

  /** A packaged chart. */
  chart(reference: ChartReference): Promise<Blob> {
    const { repository, name, version } = reference;
    const what = `chart ${name}${version ? ` ${version}` : ''} from ${withoutCredentials(repository)}`;
    // What an alias stands for is known only to helm, so the policy could not be checked for a kept copy.
    const pinned = PINNED.test(version ?? '') && parseRemote(repository) !== undefined;
    return this.once(what, repository, pinned, async () =>
      (await import('./download/chart.ts')).downloadChart(reference, this.access),
    );
  }

  async git(reference: GitReference): Promise<Tree> {
    const { url, ref, range } = reference;
    const what = `${withoutCredentials(url)}${ref || range ? ` at ${ref ?? range}` : ''}`;
    const module = (): Promise<typeof import('./download/git.ts')> => import('./download/git.ts');
    const packed = await this.once(what, url, PINNED.test(ref?.replace(/^refs\/tags\//, '') ?? ''), async () =>
      (await module()).downloadCommit(reference, this.access),
    );
    const { readPackedCommit } = await module();
    return remember(this.trees, packed, () => readPackedCommit(packed.bytes));
  }

  /** A layer of an OCI artifact, as a .tgz. */
  artifact(reference: ArtifactReference): Promise<Blob> {
    const { url, ref = 'latest', range, filter, mediaType } = reference;
    const details = [filter && `tags matching ${filter}`, mediaType].filter(Boolean).join(', ');
    const what = `the artifact ${withoutCredentials(url)} at ${range ?? ref}${details && ` (${details})`}`;
    return this.once(what, url, !range && PINNED.test(ref), async () =>
      (await import('./download/artifact.ts')).downloadArtifact(reference, this.access),
    );
  }

  /** The objects of an instance. They may hold its secrets, so they are not kept. */
  timoniBuild(reference: ModuleReference): Promise<Blob> {
    const { url, version } = reference;
    const build = async (): Promise<Buffer> =>
      (await import('./download/timoni.ts')).buildRemoteModule(reference, this.access);
    return this.once(
      `the module ${withoutCredentials(url)} at ${version}`,
      url,
      false,
      build,
      JSON.stringify(reference),
    );
  }

  file(url: string): Promise<Blob> {
    const pinned = url.split('/').some((segment) => PINNED.test(segment));
    return this.once(withoutCredentials(url), url, pinned, async () =>
      (await import('./download/file.ts')).downloadFile(url, this.access),
    );
  }

  /** The user that an image runs as. Only `--images` leads here, and it needs no `--fetch`. */
  imageUser(image: ImageReference): Promise<string> {
    return this.limit(async () =>
      (await import('./download/image.ts')).downloadImageUser(image, this.access, this.cache),
    );
  }

  private get access(): Access {
    return { seconds: this.policy.seconds, check: (url) => this.check(url) };
  }

  private check(url: string): { listed: boolean } {
    const remote = parseRemote(url);
    if (!remote) throw new InputError('that is not a URL that can be downloaded');
    const { scheme, host, port } = remote;
    const listed = this.policy.hosts.some((entry) => [host, `${host}:${port}`].includes(entry.toLowerCase()));
    if (!listed && this.policy.hosts.length > 0) throw new InputError(`${host} is not listed under fetch.hosts`);
    if (!listed && scheme !== 'https' && scheme !== 'oci') {
      throw new InputError(`${scheme} is allowed only for hosts listed under fetch.hosts`);
    }
    return { listed };
  }

  /** What is pinned is downloaded once and kept; what can move is downloaded once in each run. */
  private once(
    what: string,
    url: string,
    pinned: boolean,
    download: () => Promise<Buffer>,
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
        const cached = pinned ? this.cache?.get(key) : undefined;
        const content = cached ?? (await this.limit(download));
        if (pinned && !cached) this.cache?.set(key, content);
        return new Blob(content);
      } catch (error) {
        if (!(error instanceof InputError) || error.code === 'unsupported') throw error;
        throw new InputError(
          `could not download ${what}: ${withoutCredentials(error.message)}`,
          undefined,
          error.code === 'runner' ? 'runner' : 'download-failed',
        );
      }
    });
  }
}
