// Has `timoni` pull a module and build one instance of it.

import { InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { shortened } from '../../base/words.ts';
import { Blob } from '../../tree/blob.ts';
import { withTemporaryFolder } from '../cleanup.ts';
import { fetchEnvironment } from '../environment.ts';
import { isolatedTools } from '../renderer.ts';
import { findProgram, run } from '../run.ts';
import { writeFiles } from '../write.ts';
import type { Access, ModuleReference } from './access.ts';
import { Http, PlainHttpError } from './http.ts';

/** timoni falls back to plain http on its own. */
async function refusePlainHttp(url: string, access: Access): Promise<void> {
  if (access.check(url).listed) return;
  const root = new URL('/v2/', url.replace('oci:', 'https:'));
  if ((await new Http(access).get(root).catch((error: unknown) => error)) instanceof PlainHttpError)
    throw new InputError('http is allowed only for hosts listed under fetch.hosts');
}

export async function buildRemoteModule(reference: ModuleReference, access: Access): Promise<Buffer> {
  const { url, version, digest, name, namespace, values, kubeVersion } = reference;
  const program = findProgram('timoni');
  if (!program)
    throw new InputError(`timoni is not on PATH; install it to check the module ${url}`, undefined, 'unsupported');
  if (!url.startsWith('oci://')) throw new InputError('that is no oci:// URL');
  await refusePlainHttp(url, access);
  return withTemporaryFolder(async (cwd) => {
    writeFiles(cwd, new Map([['values.json', new Blob(JSON.stringify({ values }))]]));
    const flags = [
      `--version=${version}`,
      ...(digest ? [`--digest=${digest}`] : []),
      `--namespace=${namespace}`,
      '--values=values.json',
    ];
    const env = { ...fetchEnvironment(), ...isolatedTools(cwd), TIMONI_KUBE_VERSION: kubeVersion };
    const seconds = access.seconds ?? LIMITS.fetchSeconds;
    const { ok, stdout, stderr } = await run(program, ['build', ...flags, '--', name, url], {
      cwd,
      env,
      seconds,
      name: 'timoni',
    });
    if (!ok) throw new InputError(shortened(stderr.trim().replace(/\s+/g, ' ') || 'timoni build failed', 400));
    return stdout;
  });
}
