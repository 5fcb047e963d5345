// Reads one repository of an OCI registry. Charts, artifacts and images all come this way.

import { InputError } from '../../base/errors.ts';
import { type Json, stringAt, stringsAt } from '../../base/json.ts';
import { parseRemote } from '../../base/url.ts';
import { shortened } from '../../base/words.ts';
import { sha256 } from '../../tree/blob.ts';
import type { Access } from './access.ts';
import { type Answer, Http, PlainHttpError, refusal } from './http.ts';
import { type RegistryLogin, registryLogin } from './logins.ts';

const MANIFEST_TYPES = [
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
].join(', ');
const TAG_OR_DIGEST = /^(?:\w[\w.-]{0,127}|sha256:[0-9a-f]{64})$/;

export function parseJson(body: Buffer): Json {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new InputError('the registry did not answer in JSON');
  }
}

function complaintOf({ body }: Answer): string {
  return shortened(/"message":\s*"([^"\\]*)"/.exec(body.toString())?.[1] ?? '', 100);
}

export class Registry {
  /** No login was needed so far. */
  isPublic = true;
  private readonly http: Http;
  private readonly host: string;
  private readonly repository: string;
  private readonly base: URL;
  private challenge: string | undefined;
  private authorization: string | undefined;

  /** @param url `oci://HOST/PATH`. */
  constructor(
    url: string,
    private readonly access: Access,
  ) {
    const remote = parseRemote(url);
    if (remote?.scheme !== 'oci') throw new InputError('that is no oci:// URL');
    this.http = new Http(access);
    this.host = remote.port ? `${remote.host}:${remote.port}` : remote.host;
    this.repository = remote.path.replace(/^\/+|\/+$/g, '');
    const server = this.host.replace(/^(?:index\.)?docker\.io$/, 'registry-1.docker.io');
    this.base = new URL(`https://${server}/v2/${this.repository}/`);
  }

  async tags(): Promise<string[]> {
    let tags: string[] = [];
    for (let page: string | undefined = 'tags/list?n=1000'; page; ) {
      const { body, headers }: Answer = await this.get(page);
      tags = tags.concat(stringsAt(parseJson(body), 'tags'));
      page = /<([^>]+)>;\s*rel="?next/.exec(`${headers.link}`)?.[1];
    }
    return tags;
  }

  async read(kind: 'manifests' | 'blobs', ref: string): Promise<Buffer> {
    if (!TAG_OR_DIGEST.test(ref)) throw new InputError('that is no tag or digest');
    const { body } = await this.get(`${kind}/${ref}`, kind === 'manifests' ? MANIFEST_TYPES : undefined);
    if (ref.startsWith('sha256:') && ref !== `sha256:${sha256(body)}`)
      throw new InputError('its content does not have the digest that it should');
    return body;
  }

  /** Asks without a login first, so that a stale one cannot fail a public download. */
  private async get(path: string, accept = '*/*'): Promise<Answer> {
    let answer = await this.send(path, accept);
    if (answer.status === 401 && answer.url.origin === this.base.origin && this.challenge === undefined) {
      this.challenge = answer.headers['www-authenticate'] ?? '';
      if (await this.authorize(undefined)) answer = await this.send(path, accept);
    }
    if (!answer.ok && this.isPublic && (this.challenge !== undefined || answer.status === 403)) {
      const login = await registryLogin(this.host, this.access);
      this.isPublic = !login;
      if (login && (await this.authorize(login))) answer = await this.send(path, accept);
    }
    if (answer.ok) return answer;
    const commands = `helm registry login ${this.host}, or docker login ${this.host}`;
    const advice = this.isPublic
      ? `needs a login: run ${commands}`
      : `refused the stored login: renew it with ${commands}`;
    throw refusal(answer, advice, complaintOf(answer));
  }

  private async send(path: string, accept: string): Promise<Answer> {
    const { pathname, search } = new URL(path, this.base);
    try {
      const url = new URL(this.base.origin + pathname + search);
      return await this.http.get(url, { authorization: this.authorization, headers: { accept } });
    } catch (error) {
      if (!(error instanceof PlainHttpError) || this.base.protocol === 'http:') throw error;
      // Only a listed host passes the check of the next request.
      this.base.protocol = 'http:';
      return this.send(path, accept);
    }
  }

  /** Answers the registry's challenge. False if that gave nothing to try. */
  private async authorize(login: RegistryLogin | undefined): Promise<boolean> {
    const { challenge = '' } = this;
    const basic = login && 'authorization' in login ? login.authorization : undefined;
    this.authorization = /^bearer /i.test(challenge) ? await this.token(challenge, basic, login?.refreshToken) : basic;
    return this.authorization !== undefined;
  }

  private async token(challenge: string, authorization?: string, refreshToken?: string): Promise<string | undefined> {
    const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`, 'i').exec(challenge)?.[1] ?? '';
    if (!URL.canParse(field('realm'), this.base.href)) throw new InputError('the registry names no token service');
    const url = new URL(field('realm'), this.base);
    this.access.check(url.href, 'its token service leads');
    const wanted = { service: field('service'), scope: `repository:${this.repository}:pull` };
    const form = refreshToken
      ? { ...wanted, grant_type: 'refresh_token', refresh_token: refreshToken, client_id: 'podgate' }
      : undefined;
    if (!form) for (const [name, value] of Object.entries(wanted)) url.searchParams.set(name, value);
    const { ok, status, body } = await this.http.get(url, { authorization, form });
    if (status >= 429) throw new InputError(`its token service answered ${status}`);
    const granted = ok ? parseJson(body) : null;
    const token = stringAt(granted, 'token') || stringAt(granted, 'access_token');
    return token ? `Bearer ${token}` : undefined;
  }
}
