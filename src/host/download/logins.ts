// Finds the logins that the user has given to helm, docker or podman.

import { readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { remember } from '../../base/collections.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { type Json, listAt, objectAt, stringAt } from '../../base/json.ts';
import { fetchEnvironment } from '../environment.ts';
import { findProgram, run } from '../run.ts';
import type { Access } from './access.ts';
import type { TlsSettings } from './connection.ts';
import { basicLogin } from './http.ts';

/** An entry that `helm repo add` made. */
export interface HelmRepository {
  name: string;
  url: string;
  authorization: string | undefined;
  /** `--pass-credentials`: the login also goes to another host that the index names. */
  passesLogin: boolean;
  tls: TlsSettings;
}

/** An `Authorization` header, or a token that the registry's token service exchanges for one. */
export type RegistryLogin = { authorization: string; refreshToken?: undefined } | { refreshToken: string };

const DOCKER_HUB = /^(?:index\.|registry-1\.)?docker\.io$/;
const DOCKER_HUB_KEY = 'https://index.docker.io/v1/';

const helmSettings = new WeakMap<Access, Promise<string>>();
const registryLogins = new WeakMap<Access, Map<string, Promise<RegistryLogin | undefined>>>();

/** helm knows where its files are on this system. */
async function helmFile(variable: string, access: Access): Promise<string | undefined> {
  const printed = await remember(helmSettings, access, async () => {
    const helm = findProgram('helm');
    return helm ? `${(await run(helm, ['env'], { cwd: tmpdir(), env: fetchEnvironment(), name: 'helm' })).stdout}` : '';
  });
  return new RegExp(`^${variable}="(.*)"`, 'm').exec(printed)?.[1];
}

/** Every scalar stays text, so that a password of digits is not rounded. */
function readSettings(file: string | undefined): Json {
  if (!file) return null;
  try {
    const text = readFileSync(file, 'utf8');
    return text.trim() ? (load(text, { schema: FAILSAFE_SCHEMA, json: true }) as Json) : null;
  } catch (error) {
    if (!(error instanceof Error && 'code' in error)) throw new InputError(`${file} is not valid JSON or YAML`);
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return null;
    throw new InputError(`cannot read the logins in ${file}: ${messageOf(error)}`);
  }
}

export async function helmRepositories(access: Access): Promise<HelmRepository[]> {
  return listAt(readSettings(await helmFile('HELM_REPOSITORY_CONFIG', access)), 'repositories').map((entry) => {
    const field = (name: string): string => stringAt(entry, name) ?? '';
    return {
      name: field('name'),
      url: field('url'),
      authorization: field('username') ? basicLogin(field('username'), field('password')) : undefined,
      passesLogin: field('pass_credentials_all') === 'true',
      tls: {
        caFile: field('caFile'),
        certFile: field('certFile'),
        keyFile: field('keyFile'),
        skipsVerification: field('insecure_skip_tls_verify') === 'true',
      },
    };
  });
}

function hostOf(key: string): string {
  return key.replace(/^https?:\/\/|\/.*/g, '').replace(DOCKER_HUB, 'docker.io');
}

/** Docker's credential helpers take a host on standard input, and fail when they have no login for it. */
async function askHelper(helper: string, host: string, access: Access): Promise<RegistryLogin | undefined> {
  const name = `docker-credential-${helper}`;
  const program = findProgram(name);
  if (!program) throw new InputError(`${host} needs a login, and its credential helper ${name} is not on PATH`);
  const input = host === 'docker.io' ? DOCKER_HUB_KEY : host;
  const options = { cwd: tmpdir(), env: fetchEnvironment(), name, input, seconds: access.seconds };
  const { ok, stdout } = await run(program, ['get'], options);
  if (!ok) return undefined;
  let answer: Json;
  try {
    answer = JSON.parse(stdout.toString());
  } catch {
    throw new InputError(`${host} needs a login, and ${name} did not answer in JSON`);
  }
  const [user = '', secret] = [stringAt(answer, 'Username'), stringAt(answer, 'Secret')];
  if (!secret) return undefined;
  return user === '<token>' ? { refreshToken: secret } : { authorization: basicLogin(user, secret) };
}

function storedIn(entry: Json | undefined): RegistryLogin | undefined {
  const [refreshToken, auth, user] = ['identitytoken', 'auth', 'username'].map((name) => stringAt(entry, name));
  if (refreshToken) return { refreshToken };
  if (auth) return { authorization: `Basic ${auth}` };
  return user ? { authorization: basicLogin(user, stringAt(entry, 'password') ?? '') } : undefined;
}

async function findRegistryLogin(host: string, access: Access): Promise<RegistryLogin | undefined> {
  const { DOCKER_CONFIG, REGISTRY_AUTH_FILE, XDG_RUNTIME_DIR } = process.env;
  const files = [
    await helmFile('HELM_REGISTRY_CONFIG', access),
    join(DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json'),
    REGISTRY_AUTH_FILE || (XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'containers', 'auth.json')),
  ];
  for (const file of files) {
    const settings = readSettings(file);
    const entryIn = (field: string): Json | undefined =>
      Object.entries(objectAt(settings, field)).find(([key]) => hostOf(key) === host)?.[1];
    const helper = stringAt(entryIn('credHelpers')) || stringAt(settings, 'credsStore');
    const login = storedIn(entryIn('auths')) ?? (helper ? await askHelper(helper, host, access) : undefined);
    if (login) return login;
  }
  return undefined;
}

/** A helper may prompt or call a cloud's API, so it is asked once in a scan. */
export function registryLogin(host: string, access: Access): Promise<RegistryLogin | undefined> {
  const known = remember(registryLogins, access, () => new Map());
  return remember(known, host, () => findRegistryLogin(hostOf(host), access));
}
