// Reads from an OCI registry, anonymously or with a login that docker or helm has stored.

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { type Json, objectAt, stringAt } from '../../base/json.ts';
import { readBody } from './file.ts';

const MOST_REDIRECTS = 5;
const DOCKER_HUB = /^(?:index\.|registry-1\.)?docker\.io$/;

export function parseJson(body: Buffer): Json {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new InputError('the registry did not answer in JSON');
  }
}

function storedLogin(host: string): string | undefined {
  const { DOCKER_CONFIG, HELM_REGISTRY_CONFIG, HELM_CONFIG_HOME, XDG_CONFIG_HOME } = process.env;
  const helmHome = HELM_CONFIG_HOME ?? join(XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'helm');
  const files = [
    HELM_REGISTRY_CONFIG ?? join(helmHome, 'registry', 'config.json'),
    join(DOCKER_CONFIG ?? join(homedir(), '.docker'), 'config.json'),
  ];
  const hostOf = (text: string): string => text.replace(/^https?:\/\/|\/.*/g, '').replace(DOCKER_HUB, 'docker.io');
  const entries = files.flatMap((file) => {
    try {
      return Object.entries(objectAt(parseJson(readFileSync(file)), 'auths'));
    } catch {
      return [];
    }
  });
  const auth = entries.map(([key, entry]) => hostOf(key) === hostOf(host) && stringAt(entry, 'auth')).find(Boolean);
  return auth ? `Basic ${auth}` : undefined;
}

export class Registry {
  private readonly origin: URL;
  private authorization: string | undefined;

  constructor(
    scheme: 'http' | 'https',
    host: string,
    private readonly repository: string,
    private readonly signal: AbortSignal,
  ) {
    this.origin = new URL(`${scheme}://${host.replace(DOCKER_HUB, 'registry-1.docker.io')}`);
  }

  /** The login goes to the first URL's origin alone. A token service or blob store elsewhere must speak https. */
  private async request(start: URL, authorization: string | undefined, accept = '*/*'): Promise<Response> {
    let url = start;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      if (url.protocol !== 'https:' && url.origin !== this.origin.origin)
        throw new InputError(`the registry leads to ${url.host} without https`);
      const headers = { accept, ...(authorization && url.origin === start.origin && { authorization }) };
      const response = await fetch(url, { headers, redirect: 'manual', signal: this.signal });
      const next = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!next) return response;
      await response.body?.cancel();
      url = new URL(next, url);
    }
    throw new InputError('it redirects too often');
  }

  private async answer(challenge: string): Promise<string | undefined> {
    const login = storedLogin(this.origin.host);
    const fields = new Map([...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, name, value = '']) => [name, value]));
    if (!/^bearer /i.test(challenge)) return login;
    const url = new URL(fields.get('realm') ?? '', this.origin);
    url.searchParams.set('service', fields.get('service') ?? '');
    url.searchParams.set('scope', `repository:${this.repository}:pull`);
    const response = await this.request(url, login);
    const body = await readBody(response);
    if (!response.ok) throw new InputError(`its token service answered ${response.status}`);
    const granted = parseJson(body);
    return `Bearer ${stringAt(granted, 'token') ?? stringAt(granted, 'access_token')}`;
  }

  /** @param path below the repository, or from the registry's root. */
  async get(path: string, accept?: string): Promise<{ body: Buffer; next: string | undefined }> {
    const { pathname, search } = new URL(path, `${this.origin}v2/${this.repository}/`);
    const url = new URL(this.origin.origin + pathname + search);
    let response = await this.request(url, this.authorization, accept);
    if (response.status === 401) {
      await response.body?.cancel();
      this.authorization = await this.answer(response.headers.get('www-authenticate') ?? '');
      response = await this.request(url, this.authorization, accept);
    }
    const body = await readBody(response);
    if (!response.ok) throw new InputError(`the registry answered ${response.status}`);
    return { body, next: /<([^>]+)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1] };
  }
}
