// The flags that commands share, and the options that they come to.

import { UsageError } from '../base/errors.ts';
import { PROFILES } from '../cluster/profiles.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Arguments, Flags } from './flags.ts';
import { showProgress } from './terminal.ts';

const names = [...Object.keys(PROFILES), 'openshift'];

/** What decides the units and their verdicts. Every command that reads the repository takes these. */
export const SOURCE_FLAGS: Flags = {
  cluster: {
    value: 'PROFILE@VERSION',
    help: `the cluster to judge on, or a configured cluster's name; repeatable.\nDefault: what the repository makes evident, else the newest kubernetes. Profiles:\n${names.slice(0, 7).join(', ')},\n${names.slice(7).join(', ')}`,
  },
  engines: {
    value: 'psa,psp,scc',
    help: 'the admission engines to run; also builtin, vap and kyverno. Default: those that the cluster runs',
  },
  level: {
    value: 'LEVEL',
    help: "the PSA level of namespaces with no enforce label. Default: the\nplatform's own, and baseline on plain kubernetes",
  },
  namespace: {
    value: 'NAME',
    help: 'the namespace of objects that name none. Default: default, and\nmy-project on OpenShift',
  },
  values: { value: 'FILE', help: 'a values file for the charts under PATH, as in helm; repeatable' },
  set: { value: 'KEY=VALUE', help: 'a value for the charts under PATH, as in helm; repeatable' },
  'no-variants': {
    help: 'judge a chart with its defaults only, and not with its other values files or optional settings',
  },
  exclude: { value: 'GLOB', help: 'leave out files, folders or releases; repeatable' },
  generator: { value: 'NAME=COMMAND', help: 'also judge what a shell command prints; repeatable' },
  config: { value: 'FILE', help: 'the configuration file. Default: .podgate.yaml' },
  fetch: { help: 'allow downloads of remote charts and bases; without it, no network use' },
  images: { help: "allow reading images' configurations from their registries, to tell whether a pod will start" },
  timeout: { value: 'SECONDS', help: 'the time limit of one render or download. Default: 60 and 120' },
  'cache-dir': {
    value: 'FOLDER',
    help: 'where renders and downloads are kept, outside the repository.\nDefault: ~/.cache/podgate',
  },
  'no-cache': { help: 'neither read nor write the cache' },
};

export const REPORT_FLAGS: Flags = {
  'fail-on': {
    value: 'error|warning|never',
    help: 'the least severity of a new finding that fails the gate. Default: error',
  },
  unchecked: { value: 'error|warning', help: 'with warning, what cannot be checked no longer gives exit 2' },
  'no-fixes': { help: 'do not look for verified fixes' },
  format: { value: 'text|json|sarif|markdown', help: "the report's form. Default: text" },
  output: { value: 'FILE', help: 'the file to write to. Default: standard output' },
};

export const SERVER_FLAGS: Flags = {
  server: { help: 'confirm each verdict with a dry run on the cluster, through kubectl; nothing is created' },
};

export const BASE_FLAGS: Flags = {
  base: { value: 'REF', help: 'compare with this commit; only what is new fails' },
  'changed-only': { help: 'with --base, judge only what the change can affect' },
  'policy-from': { value: 'base|head', help: 'whose gate settings apply with --base. Default: base' },
};

async function readStandardInput(): Promise<Buffer> {
  if (process.stdin.isTTY) throw new UsageError('"-" reads standard input, and nothing is piped in');
  return Buffer.concat(await process.stdin.toArray());
}

export async function scanOptionsOf(args: Arguments, positionals = args.positionals): Promise<ScanOptions> {
  const timeout = args.one('timeout');
  if (timeout !== undefined && !(Number(timeout) > 0 && Number(timeout) < 1e6))
    throw new UsageError(`--timeout is "${timeout}"; it must be a number of seconds`);
  return {
    paths: positionals.filter((path) => path !== '-'),
    stdin: positionals.includes('-') ? await readStandardInput() : undefined,
    clusters: args.all('cluster'),
    engines: args.all('engines'),
    level: args.one('level'),
    namespace: args.one('namespace'),
    values: args.all('values'),
    set: args.all('set'),
    base: args.one('base'),
    policyFrom: args.one('policy-from'),
    config: args.one('config'),
    fetch: args.has('fetch'),
    images: args.has('images'),
    server: args.has('server'),
    changedOnly: args.has('changed-only'),
    failOn: args.one('fail-on'),
    unchecked: args.one('unchecked'),
    exclude: args.all('exclude'),
    generators: args.all('generator'),
    variants: args.has('no-variants') ? false : undefined,
    fixes: args.has('no-fixes') ? false : undefined,
    cache: args.has('no-cache') ? false : args.one('cache-dir'),
    timeoutSeconds: timeout === undefined ? undefined : Number(timeout),
    next: args.one('next'),
    onProgress: showProgress(),
  };
}
