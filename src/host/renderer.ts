// Runs helm, kustomize and their like on a copy of their inputs.

import { accessSync, constants, realpathSync, statfsSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { lazy, remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { Blob, sha256 } from '../tree/blob.ts';
import { Batches } from './batches.ts';
import type { Cache } from './cache.ts';
import { withTemporaryFolder } from './cleanup.ts';
import { renderEnvironment } from './environment.ts';
import type { Program, ProgramOutput, RenderJob } from './render-job.ts';
import { findProgram, run } from './run.ts';
import { writeFiles } from './write.ts';

const SMALLEST_RENDERER_BYTES = 8 * 1024 * 1024;
const MEMORY_FOLDER = '/dev/shm';
const SMALL_COPY_BYTES = 16 * 1024 * 1024;

/** These programs live for milliseconds: they collect garbage only once they have grown large, and one thread serves them. */
const SHORT_LIVED = { GOGC: 'off', GOMEMLIMIT: '512MiB', GOMAXPROCS: '1' };

const hasRoomInMemory = lazy(() => {
  try {
    accessSync(MEMORY_FOLDER, constants.W_OK);
    const { bavail, bsize } = statfsSync(MEMORY_FOLDER);
    return bavail * bsize > 4 * SMALL_COPY_BYTES * availableParallelism();
  } catch {
    return false;
  }
});

/** On a disk, making and removing a copy's folders can cost more than the render. TMPDIR, if set, is obeyed. */
function scratchFor(files: ReadonlyMap<string, Blob>): string {
  const size = [...files.values()].reduce((sum, { bytes }) => sum + bytes.length + 4096, 0);
  return !process.env.TMPDIR && size < SMALL_COPY_BYTES && hasRoomInMemory() ? MEMORY_FOLDER : tmpdir();
}

/** Stands for a program's version, to spare asking it. Undefined for a version manager's shim, which may run any. */
function binaryIdentity(path: string): string | undefined {
  const real = realpathSync(path);
  const { size, mtimeMs, ino } = statSync(real);
  return basename(real) === basename(path) && size > SMALLEST_RENDERER_BYTES
    ? `version ${real} ${ino} ${size} ${mtimeMs}`
    : undefined;
}

/** Keeps helm from loading plugins or finding a cluster. */
export function isolatedTools(folder: string): NodeJS.ProcessEnv {
  const nowhere = join(folder, '.none');
  return { HELM_PLUGINS: nowhere, KUSTOMIZE_PLUGIN_HOME: nowhere, KUBECONFIG: nowhere, KUBERC: 'off' };
}

/** Runs renderers on copies of their inputs, in parallel, once for each distinct job. */
export class Renderer {
  private readonly batches = new Batches((job) => this.inCopy(job), availableParallelism());
  private readonly results = new Map<string, Promise<ProgramOutput>>();
  private readonly paths = new Map<string, string | undefined>();
  private readonly versions = new Map<string, Promise<string>>();
  /** How many renders really ran, alone or in a batch. */
  runs = 0;
  processes = 0;

  constructor(
    private readonly cache: Cache | undefined,
    private readonly seconds?: number,
    private readonly mayBatch = true,
  ) {}

  find(name: string): string | undefined {
    return remember(this.paths, name, () => findProgram(name));
  }

  render(job: RenderJob): Promise<ProgramOutput> {
    const inputs = [...job.files].map(([path, blob]) => `${path}\0${blob.hash}`).sort();
    const key = sha256(JSON.stringify([job.program.name, job.args, inputs]));
    return remember(this.results, key, () => this.renderOnce(job, key));
  }

  private version({ name, versionArgs }: Program, path: string): Promise<string> {
    return remember(this.versions, name, async () => {
      const identity = binaryIdentity(path);
      const known = identity && this.cache?.get(identity);
      if (known) return known.toString();
      const env = { ...renderEnvironment(), ...isolatedTools(tmpdir()) };
      const { ok, stdout } = await run(path, versionArgs, { cwd: tmpdir(), env, name });
      if (ok && identity) this.cache?.set(identity, stdout);
      return stdout.toString();
    });
  }

  private pathOf({ name }: Program): string {
    const path = this.find(name);
    if (!path) throw new InputError(`${name} is not on PATH; install it to check this`, undefined, 'runner');
    return path;
  }

  private async renderOnce(job: RenderJob, key: string): Promise<ProgramOutput> {
    const path = this.pathOf(job.program);
    const cacheKey = this.cache ? `render ${await this.version(job.program, path)} ${key}` : key;
    const cached = this.cache?.get(cacheKey);
    if (cached) return { output: new Blob(cached) };
    this.runs++;
    const result = await this.batches.run(this.mayBatch ? job : { ...job, batchKey: undefined });
    if (result.error === undefined) this.cache?.set(cacheKey, result.output.bytes);
    return result;
  }

  private inCopy({ program, args, files }: RenderJob): Promise<ProgramOutput> {
    const { name } = program;
    return withTemporaryFolder(async (folder): Promise<ProgramOutput> => {
      writeFiles(folder, files);
      this.processes++;
      const env = { ...renderEnvironment(), ...isolatedTools(folder), ...SHORT_LIVED };
      const { ok, stdout, stderr } = await run(this.pathOf(program), args, {
        cwd: folder,
        env,
        name,
        seconds: this.seconds,
      });
      if (!ok) return { error: stderr.replaceAll(`${folder}/`, '').replaceAll(folder, '.').trim() || `${name} failed` };
      return { output: new Blob(stdout) };
    }, scratchFor(files));
  }
}
