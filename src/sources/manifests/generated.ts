// Turns standard input and generators' output into units.

import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { lazy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { shortened } from '../../base/words.ts';
import type { GeneratorCommand } from '../../config/flags.ts';
import type { Settings } from '../../config/settings.ts';
import { withTemporaryFolder } from '../../host/cleanup.ts';
import { renderEnvironment, userEnvironment } from '../../host/environment.ts';
import { isolatedTools } from '../../host/renderer.ts';
import { run } from '../../host/run.ts';
import { writeTree } from '../../host/write.ts';
import { Blob } from '../../tree/blob.ts';
import { pathFromRoot } from '../../tree/paths.ts';
import { fileHome } from '../../yaml/source.ts';
import { defineUnit } from '../session.ts';
import { type Revision, type Source, WAVES } from '../source.ts';
import type { Unit } from '../unit.ts';

async function runGenerator(
  { name, command }: GeneratorCommand,
  cwd: string,
  { server, timeoutSeconds: seconds }: Settings,
): Promise<Blob> {
  const { ok, stdout, stderr } = await run(command, [], {
    cwd,
    // Under --server any variable may be part of the login to the cluster.
    env: server ? { ...renderEnvironment(), ...isolatedTools(tmpdir()) } : userEnvironment(),
    name: `generator ${name}`,
    shell: true,
    seconds,
  });
  if (!ok)
    throw new InputError(
      `generator ${name} failed: ${shortened(stderr.trim().replace(/\s+/g, ' ') || 'it printed no error', 400)}`,
    );
  return new Blob(stdout);
}

/** For the base, the command runs in a copy of that commit's files. */
function generate(generator: GeneratorCommand, { tree, isBase }: Revision, settings: Settings): Promise<Blob> {
  const { root, cwd } = settings;
  if (!isBase) return runGenerator(generator, cwd, settings);
  return withTemporaryFolder((folder) => {
    writeTree(folder, tree);
    return runGenerator(generator, resolve(folder, pathFromRoot(root, cwd)), settings);
  });
}

/** Rendered text that is in no file. Its lines are reported as those of `<name>`. */
function streamUnit(name: string, produce: () => Promise<Blob>): Unit {
  const file = `<${name}>`;
  return defineUnit({ id: file, type: 'generated', place: () => ({ file, line: 1 }) }, async (session) => {
    const blob = await produce();
    // In a pipe, a command that failed looks just like this.
    if (blob.text.trim() === '') throw new InputError('there is no output to check');
    return session.read({ ...fileHome(file), rewrite: () => [] }, blob);
  });
}

/** Standard input, and the commands of `--generator`. */
export const streamSource: Source = {
  discover({ revision, settings }) {
    const { stdin, generators } = settings;
    const units = [
      ...(stdin && !revision.isBase ? [streamUnit('stdin', async () => stdin)] : []),
      ...generators.map((one) =>
        streamUnit(
          one.name,
          lazy(() => generate(one, revision, settings)),
        ),
      ),
    ];
    return { candidates: units.map((unit) => ({ unit, wave: WAVES.manifests })), taken: new Map() };
  },
};
