// Turns standard input and generators' output into units.

import { resolve } from 'node:path';
import { lazy } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { shortened } from '../../base/words.ts';
import type { GeneratorCommand } from '../../config/flags.ts';
import type { Settings } from '../../config/settings.ts';
import { withTemporaryFolder } from '../../host/cleanup.ts';
import { userEnvironment } from '../../host/environment.ts';
import { run } from '../../host/run.ts';
import { writeTree } from '../../host/write.ts';
import { Blob } from '../../tree/blob.ts';
import { pathFromRoot } from '../../tree/paths.ts';
import { fileHome } from '../../yaml/source.ts';
import { defineUnit } from '../session.ts';
import { type Revision, type Source, WAVES } from '../source.ts';
import type { Unit } from '../unit.ts';

async function runGenerator({ name, command }: GeneratorCommand, cwd: string, seconds?: number): Promise<Blob> {
  const { ok, stdout, stderr } = await run(command, [], {
    cwd,
    env: userEnvironment(),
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
function generate(
  generator: GeneratorCommand,
  { tree, isBase }: Revision,
  { root, cwd, timeoutSeconds }: Settings,
): Promise<Blob> {
  if (!isBase) return runGenerator(generator, cwd, timeoutSeconds);
  return withTemporaryFolder((folder) => {
    writeTree(folder, tree);
    return runGenerator(generator, resolve(folder, pathFromRoot(root, cwd)), timeoutSeconds);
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
