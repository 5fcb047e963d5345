// Downloads a chart from a chart repository, whose index is read once in a scan.

import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { remember } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, isObject, type Json, listAt, stringAt } from '../../base/json.ts';
import { newestIn } from '../../gotemplate/functions/constraints.ts';
import type { Access, ChartReference, Download } from './access.ts';
import { downloadRegistryChart } from './artifact.ts';
import { Http, loginIn, type Request, refusal } from './http.ts';
import { type HelmRepository, helmRepositories } from './logins.ts';

/** For each chart, the URL of each version's archive. */
type Index = Map<string, Map<string, string>>;

const indexes = new WeakMap<Access, Map<string, Promise<Index>>>();

function withoutSlash(url: string): string {
  return url.replace(/\/+$/, '');
}

/** The user's `helm repo add` entry for a repository, which carries its login. */
async function repositoryAt(written: string, access: Access): Promise<HelmRepository> {
  const alias = /^(?:@|alias:)(.+)/.exec(written)?.[1];
  const entries = (await helmRepositories(access)).filter(
    ({ name, url }) => name === alias || withoutSlash(url) === withoutSlash(written),
  );
  const known = entries.find(({ authorization }) => authorization) ?? entries[0];
  if (alias && !known) throw new InputError(`helm has no repository of that name; run helm repo add ${alias} URL`);
  const url = known?.url ?? written;
  access.check(url);
  if (!/^https?:/i.test(url)) throw new InputError('a chart repository needs an https, http or oci URL');
  const authorization = known?.authorization ?? loginIn(new URL(url));
  return { name: '', passesLogin: false, tls: {}, ...known, url, authorization };
}

/** As in helm, a path starts at the repository's folder and keeps its query, which may hold a signature. */
function inRepository(path: string, { url }: HelmRepository): URL {
  const base = new URL(url);
  base.pathname = `${withoutSlash(base.pathname)}/`;
  if (URL.canParse(path)) return new URL(path);
  if (!URL.canParse(path, base.href)) throw new InputError('its index names no valid URL for it');
  return Object.assign(new URL(path, base), base.search && { search: base.search });
}

async function read(url: URL, repository: HelmRepository, access: Access, more?: Request): Promise<Buffer> {
  const { authorization, passesLogin, tls } = repository;
  const isOwn = passesLogin || url.origin === new URL(repository.url).origin;
  const login = isOwn ? { authorization, tls } : { tls: { caFile: tls.caFile } };
  const answer = await new Http(access).get(url, { ...login, ...more });
  if (answer.ok) return answer.body;
  const command = `helm repo add NAME ${repository.url} --username USER --password-stdin`;
  if (answer.url.origin !== url.origin)
    throw refusal(answer, 'needs a login, and none follows a redirect to another host');
  if (!isOwn) throw refusal(answer, `needs a login: run ${command} --pass-credentials`);
  throw refusal(
    answer,
    authorization ? `refused the stored login: renew it with ${command}` : `needs a login: run ${command}`,
  );
}

/** An index can be tens of megabytes, of which only the versions and their URLs are kept. */
function parseIndex(body: Buffer): Index {
  let entries: Json | undefined;
  try {
    // Every scalar stays text, so that version 1.10 is not 1.1.
    entries = at(load(body.toString(), { schema: FAILSAFE_SCHEMA, json: true }) as Json, 'entries');
  } catch {
    throw new InputError('its index.yaml is not valid YAML');
  }
  if (!isObject(entries)) throw new InputError('its index.yaml lists no charts');
  const archives = (versions: Json): [string, string][] =>
    listAt(versions)
      .map((one): [string, string] => [stringAt(one, 'version') ?? '', stringAt(one, 'urls', 0) ?? ''])
      .filter(([, url]) => url !== '');
  // Of two entries for one version, the first counts.
  return new Map(Object.entries(entries).map(([name, versions]) => [name, new Map(archives(versions).reverse())]));
}

function indexOf(repository: HelmRepository, access: Access): Promise<Index> {
  const url = inRepository('index.yaml', repository);
  const known = remember(indexes, access, () => new Map());
  return remember(known, url.href, () => read(url, repository, access, { decompress: true }).then(parseIndex));
}

export async function downloadChart(reference: ChartReference, access: Access): Promise<Download> {
  const { name, version = '*' } = reference;
  if (!/^\w[\w./-]*$/.test(name) || name.includes('..')) throw new InputError('that is no chart name');
  if (reference.repository.startsWith('oci://')) return downloadRegistryChart(reference, access);
  const repository = await repositoryAt(reference.repository, access);
  const versions = (await indexOf(repository, access)).get(name);
  if (!versions) throw new InputError("that chart was not found in the repository's index");
  const archive = versions.get(version) ?? versions.get(newestIn(version, [...versions.keys()].reverse()) ?? '');
  if (!archive) throw new InputError("that version was not found in the repository's index");
  const url = inRepository(archive, repository);
  access.check(url.href, 'its index points');
  const isPublic = !repository.authorization && !repository.tls.certFile && !new URL(repository.url).search;
  if (url.protocol !== 'oci:') return { content: await read(url, repository, access), isPublic };
  // Some indexes, such as Bitnami's, point into a registry.
  const [, folder = '', chart = '', tag] = /^(.*)\/([^/:@]+)(?::([^/@]+))?(?:@[^/]*)?$/.exec(url.href) ?? [];
  const download = await downloadRegistryChart({ repository: folder, name: chart, version: tag ?? version }, access);
  return { ...download, isPublic: isPublic && download.isPublic };
}
