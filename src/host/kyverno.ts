// Runs Kyverno's CLI on files that it is given, with no credential and no kubeconfig.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { withTemporaryFolder } from './cleanup.ts';
import { findProgram, run } from './run.ts';

type Runner = (args: readonly string[], files: Record<string, string>) => Promise<{ stdout: string; stderr: string }>;

const MAX_PROCESSES = 2;
const MAX_SECONDS = 600;
const MAX_OUTPUT_BYTES = 400 * 1024 * 1024;

/** Undefined if it is not on PATH. */
export function kyvernoRunner(): Runner | undefined {
  const program = findProgram('kyverno');
  if (!program) return undefined;
  const limit = pLimit(MAX_PROCESSES);
  const runIn = async (cwd: string, ...[args, files]: Parameters<Runner>): ReturnType<Runner> => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    const { PATH, SYSTEMROOT } = process.env;
    const env = { PATH, SYSTEMROOT, HOME: cwd, USERPROFILE: cwd };
    const limits = { seconds: MAX_SECONDS, outputBytes: MAX_OUTPUT_BYTES };
    const { stdout, stderr } = await run(program, args, { cwd, env, name: 'kyverno', ...limits });
    return { stdout: stdout.toString(), stderr };
  };
  return (args, files) => limit(() => withTemporaryFolder((cwd) => runIn(cwd, args, files)));
}
