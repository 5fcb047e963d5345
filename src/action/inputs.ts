// Turns the Action's inputs into a scan's options.

import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import { getInput, info } from '@actions/core';
import { UsageError } from '../base/errors.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Invocation } from '../report/command.ts';
import { LOG_INTERVAL_MS, progressEvery } from '../report/progress.ts';
import { sha256 } from '../tree/blob.ts';

const FORMATS = ['json', 'sarif', 'markdown', 'text'] as const;
const COMMENT_MODES = ['auto', 'always', 'never'] as const;
const API_SECONDS = 20;

export type Format = (typeof FORMATS)[number];
export type CommentMode = (typeof COMMENT_MODES)[number];

export interface Inputs {
  scan: ScanOptions & { cwd: string };
  /** A ref, `none`, or undefined to follow the event. */
  base: string | undefined;
  audit: boolean;
  format: Format;
  output: string | undefined;
  sarifFile: string | undefined;
  comment: CommentMode;
  /** Tells this configuration's comment and issue from those of other jobs. */
  key: string;
  /** The key as the user wrote it. */
  label: string | undefined;
  checkRun: boolean;
  suggestions: boolean;
  issue: boolean;
  repository: string | undefined;
  apiSeconds: number;
  token: string | undefined;
}

// An absent input and an empty one look alike. Both must stay undefined, so that the configuration file decides.
function text(name: string): string | undefined {
  return getInput(name) || undefined;
}

function list(name: string, separator = /\n/): string[] | undefined {
  return text(name)
    ?.split(separator)
    .flatMap((item) => item.trim() || []);
}

function choice<T extends string>(name: string, allowed: readonly T[]): T | undefined {
  const value = text(name);
  const chosen = allowed.find((one) => one === value?.toLowerCase());
  if (value && !chosen) throw new UsageError(`input "${name}" is "${value}"; use one of ${allowed.join(', ')}`);
  return chosen;
}

function flag(name: string): boolean | undefined {
  const value = choice(name, ['true', 'false']);
  return value === undefined ? undefined : value === 'true';
}

function matching(name: string, pattern: RegExp, expected: string): string | undefined {
  const value = text(name);
  if (value && !pattern.test(value)) throw new UsageError(`input "${name}" is "${value}"; use ${expected}`);
  return value;
}

function seconds(name: string): number | undefined {
  const value = matching(name, /^[1-9]\d{0,4}$/, 'a whole number of seconds');
  return value === undefined ? undefined : Number(value);
}

function workingDirectory(): string {
  const folder = resolve(process.env.GITHUB_WORKSPACE ?? '.', text('working-directory') ?? '.');
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  throw new UsageError(`input "working-directory": ${folder} is not a folder`);
}

function cacheFolder(cwd: string): string | false | undefined {
  const folder = text('cache-dir');
  // No shell expands `~` in a workflow's inputs, but actions/cache does, and users give both the same path.
  return folder === 'none' ? false : folder && resolve(cwd, folder.replace(/^~(?=[\\/]|$)/, homedir));
}

export function readInputs(eventName: string): Inputs {
  const cwd = workingDirectory();
  const subject = {
    paths: list('path'),
    clusters: list('cluster', /[\n,]/),
    engines: list('engines', /[\n,]/),
    level: text('level'),
    namespace: text('namespace'),
    values: list('values'),
    set: list('set'),
    config: text('config'),
    exclude: list('exclude'),
    generators: list('generator'),
  };
  const label = text('comment-key');
  // Values given by `set` are often an image tag, which differs with every push.
  const configuration = [
    text('working-directory'),
    { ...subject, set: subject.set?.map((pair) => pair.split('=')[0]) },
  ];
  return {
    scan: {
      cwd,
      ...subject,
      policyFrom: text('policy-from'),
      fetch: flag('fetch'),
      images: flag('images'),
      server: flag('server'),
      changedOnly: flag('changed-only'),
      failOn: text('fail-on'),
      unchecked: text('unchecked'),
      variants: flag('variants'),
      fixes: flag('fixes'),
      cache: cacheFolder(cwd),
      timeoutSeconds: seconds('timeout'),
      next: text('next'),
      onProgress: progressEvery(LOG_INTERVAL_MS, info),
    },
    base: text('base'),
    audit: flag('audit') ?? eventName === 'schedule',
    format: choice('format', FORMATS) ?? 'json',
    output: text('output'),
    sarifFile: text('sarif-file'),
    comment: choice('comment', COMMENT_MODES) ?? 'auto',
    key: sha256(label ?? JSON.stringify(configuration)).slice(0, 16),
    label,
    checkRun: flag('check-run') ?? false,
    suggestions: flag('suggestions') ?? false,
    issue: flag('issue') ?? true,
    repository: matching('repository', /^[\w.-]+\/[\w.-]+$/, 'OWNER/NAME'),
    apiSeconds: seconds('api-timeout') ?? API_SECONDS,
    token: text('token'),
  };
}

/** The scan as someone would run it in their own clone, which lies at another path. */
export function invocationOf({ scan }: Inputs, root: string): Invocation {
  const local = (path: string): string => (isAbsolute(path) ? relative(scan.cwd, path) || '.' : path);
  const { paths, values, config } = scan;
  return {
    options: { ...scan, paths: paths?.map(local), values: values?.map(local), config: config && local(config) },
    folder: relative(realpathSync(root), realpathSync(scan.cwd)),
  };
}
