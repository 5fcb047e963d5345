// Runs helm, kustomize and their like on a copy of their inputs.

import { realpathSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { shortened } from '../base/words.ts';
import { Blob, sha256 } from '../tree/blob.ts';
import type { Cache } from './cache.ts';
import { withTemporaryFolder } from './cleanup.ts';
import { renderEnvironment } from './environment.ts';
import type { Program, ProgramOutput, RenderJob } from './render-job.ts';
import { findProgram, run } from './run.ts';
import { writeFiles } from './write.ts';

/** These programs live for milliseconds: they collect garbage only once they have grown large, and one thread serves them. */
const SHORT_LIVED = { GOGC: 'off', GOMEMLIMIT: '512MiB', GOMAXPROCS: '1' };

/** How Go programs report that the machine, and not their input, is at fault. */
const OUT_OF_RESOURCES =
  /out of memory|cannot allocate memory|no space left on device|too many open files|resource temporarily unavailable/;

function runnerFault(message: string): InputError {
  return new InputError(message, undefined, 'runner');
}

/** Keeps helm from loading plugins or finding a cluster. */
export function isolatedTools(folder: string): NodeJS.ProcessEnv {
  const nowhere = join(folder, '.none');
  return { HELM_PLUGINS: nowhere, KUSTOMIZE_PLUGIN_HOME: nowhere, KUBECONFIG: nowhere, KUBERC: 'off' };
}

/** Runs renderers on copies of their inputs, in parallel, once for each distinct job. */
export class Renderer {
  private readonly limit = pLimit(availableParallelism());
  private readonly results = new Map<string, Promise<ProgramOutput>>();
  private readonly paths = new Map<string, string | undefined>();
  private readonly identities = new Map<string, Promise<string>>();
  private readonly probes = new Map<string, Promise<ProgramOutput>>();
  /** How many renders really ran. */
  runs = 0;

  constructor(
    private readonly cache: Cache | undefined,
    private readonly seconds?: number,
  ) {}

  find(name: string): string | undefined {
    return remember(this.paths, name, () => findProgram(name));
  }

  render(job: RenderJob): Promise<ProgramOutput> {
    const inputs = [...job.files].map(([path, blob]) => `${path}\0${blob.hash}`).sort();
    const key = sha256(JSON.stringify([job.program.name, job.args, inputs]));
    return remember(this.results, key, () => this.renderOnce(job, key));
  }

  /** The file tells a wrapper from the program behind it, and the version tells what a version manager's shim runs. */
  private identityOf({ name, versionArgs }: Program, path: string): Promise<string> {
    return remember(this.identities, name, async () => {
      const env = { ...renderEnvironment(), ...isolatedTools(tmpdir()) };
      const { stdout } = await run(path, versionArgs, { cwd: tmpdir(), env, name });
      const { size, mtimeMs } = statSync(path);
      return [realpathSync(path), size, mtimeMs, stdout].join(' ');
    });
  }

  private pathOf({ name }: Program): string {
    const path = this.find(name);
    if (!path) throw runnerFault(`${name} is not on PATH; install it to check this`);
    return path;
  }

  private async renderOnce(job: RenderJob, key: string): Promise<ProgramOutput> {
    const path = this.pathOf(job.program);
    const cacheKey = this.cache ? `render ${await this.identityOf(job.program, path)} ${key}` : key;
    const cached = this.cache?.get(cacheKey);
    if (cached) return { output: new Blob(cached) };
    this.runs++;
    const result = await this.limit(() => this.inCopy(job));
    await this.requireRealProgram(job.program, result);
    if (result.error === undefined) this.cache?.set(cacheKey, result.output.bytes);
    return result;
  }

  /** An error or an empty output is the input's doing only if the same program renders a known input. */
  private async requireRealProgram(program: Program, result: ProgramOutput): Promise<void> {
    const { name, probe } = program;
    const isRendered = (one: ProgramOutput): boolean =>
      one.error === undefined && !!probe?.output.test(one.output.text);
    if (!probe || isRendered(result)) return;
    const files = new Map(Object.entries(probe.files).map(([path, text]) => [path, new Blob(text)]));
    const isProse = result.error === undefined && result.output.text.trim() !== '';
    const known = isProse
      ? result
      : await remember(this.probes, name, () => this.inCopy({ program, args: probe.args, files }));
    if (isRendered(known)) return;
    const said = shortened((known.error ?? known.output.text).trim().replace(/\s+/g, ' '), 200);
    throw runnerFault(
      `${name} on PATH does not work: it printed ${said ? `"${said}"` : 'nothing'} in place of Kubernetes objects`,
    );
  }

  private inCopy({ program, args, files }: RenderJob): Promise<ProgramOutput> {
    const { name } = program;
    return withTemporaryFolder(async (folder): Promise<ProgramOutput> => {
      writeFiles(folder, files);
      const env = { ...renderEnvironment(), ...isolatedTools(folder), ...SHORT_LIVED };
      const { ok, stdout, stderr } = await run(this.pathOf(program), args, {
        cwd: folder,
        env,
        name,
        seconds: this.seconds,
      });
      if (ok) return { output: new Blob(stdout) };
      const [lack] = OUT_OF_RESOURCES.exec(stderr) ?? [];
      if (lack) throw runnerFault(`${name} could not run on this machine: ${lack}`);
      return { error: stderr.replaceAll(`${folder}/`, '').replaceAll(folder, '.').trim() || `${name} failed` };
    });
  }
}
