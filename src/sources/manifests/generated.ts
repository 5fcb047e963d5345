import { InputError } from '../../base/errors.ts';
import { shortened } from '../../base/words.ts';
import { userEnvironment } from '../../host/environment.ts';
import { run } from '../../host/run.ts';
import { Blob } from '../../tree/blob.ts';
import { fileHome } from '../../yaml/source.ts';
import type { Unit } from '../unit.ts';
import { addStream } from './unit.ts';

/** A command of the user's own. It never comes from the scanned repository. */
export interface Generator {
  name: string;
  command: string;
}

export async function runGenerator({ name, command }: Generator, cwd: string, seconds?: number): Promise<Blob> {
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

/** Rendered text that is in no file. Its lines are reported as those of `<name>`. */
export function streamUnit(name: string, produce: () => Promise<Blob>): Unit {
  const file = `<${name}>`;
  return {
    id: file,
    type: 'generated',
    place: () => ({ file, line: 1 }),
    async render(context, output) {
      const blob = await produce();
      // In a pipe, a command that failed looks just like this.
      if (blob.text.trim() === '') throw new InputError('there is no output to check');
      addStream({ ...fileHome(file), rewrite: () => [] }, blob, context, output);
    },
  };
}
