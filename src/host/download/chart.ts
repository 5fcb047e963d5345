// Downloads a chart from a repository or a registry.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { type Json, stringAt } from '../../base/json.ts';
import { LIMITS } from '../../base/limits.ts';
import { withTemporaryFolder } from '../cleanup.ts';
import { readBlob } from '../disk.ts';
import { fetchEnvironment } from '../environment.ts';
import { isolatedTools } from '../renderer.ts';
import { findProgram, type RunResult, run } from '../run.ts';
import type { Access, ChartReference } from './access.ts';
import { refusePlainHttp } from './plain-http.ts';

type Helm = (...args: string[]) => Promise<RunResult>;

function withoutSlash(url: string): string {
  return url.replace(/\/+$/, '');
}

/** The user's `helm repo add` entry for a repository, since only that carries a login. */
async function knownRepository(helm: Helm, repository: string): Promise<{ name: string; url: string } | undefined> {
  const { ok, stdout } = await helm('repo', 'list', '--output', 'json');
  const entries: Json = ok && stdout.toString().startsWith('[') ? JSON.parse(stdout.toString()) : [];
  const alias = /^(?:@|alias:)(.+)/.exec(repository)?.[1];
  return (Array.isArray(entries) ? entries : [])
    .map((entry) => ({ name: stringAt(entry, 'name') ?? '', url: stringAt(entry, 'url') ?? '' }))
    .find(({ name, url }) => name === alias || withoutSlash(url) === withoutSlash(repository));
}

async function pull(helm: Helm, { repository, name, version }: ChartReference, access: Access): Promise<RunResult> {
  const digest = version?.startsWith('sha256:') ? `@${version}` : '';
  const flags = version && !digest ? [`--version=${version}`] : [];
  if (repository.startsWith('oci://')) {
    const { listed } = await refusePlainHttp(repository, access);
    const target = `${withoutSlash(repository)}/${name}${digest}`;
    const secure = await helm('pull', ...flags, '--', target);
    const wantsHttp = !secure.ok && /HTTP response to HTTPS client/.test(secure.stderr);
    return listed && wantsHttp ? helm('pull', ...flags, '--plain-http', '--', target) : secure;
  }
  const known = await knownRepository(helm, repository);
  if (!known && /^(?:@|alias:)/.test(repository)) throw new InputError('helm has no repository of that name');
  access.check(known?.url ?? repository);
  if (!known) return helm('pull', ...flags, `--repo=${repository}`, '--', name);
  const updated = await helm('repo', 'update', '--', known.name);
  return updated.ok ? helm('pull', ...flags, '--', `${known.name}/${name}`) : updated;
}

export async function downloadChart(reference: ChartReference, access: Access): Promise<Buffer> {
  const program = findProgram('helm');
  if (!program) throw new InputError('helm is not on PATH', undefined, 'runner');
  if (!/^\w[\w./-]*$/.test(reference.name) || reference.name.includes('..'))
    throw new InputError('that is no chart name');
  return withTemporaryFolder(async (cwd) => {
    const env = { ...fetchEnvironment(), ...isolatedTools(cwd), HELM_REPOSITORY_CACHE: join(cwd, 'indexes') };
    const seconds = access.seconds ?? LIMITS.fetchSeconds;
    const { ok, stderr } = await pull(
      (...args) => run(program, args, { cwd, env, seconds, name: 'helm' }),
      reference,
      access,
    );
    const archive = readdirSync(cwd).find((file) => file.endsWith('.tgz'));
    if (!ok || !archive)
      throw new InputError(
        stderr
          .trim()
          .split('\n')
          .at(-1)
          ?.replace(/^Error: /, '') || 'helm pull failed',
      );
    return readBlob(join(cwd, archive), archive).bytes;
  });
}
