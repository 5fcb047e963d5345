// Reads the URLs of git remotes, and keeps their credentials out of messages.

export interface Remote {
  scheme: string;
  host: string;
  port: string;
  path: string;
}

const SCHEMES = new Set(['https', 'http', 'oci', 'ssh', 'git']);

/** Reads a URL, or git's `user@host:path`. Undefined for anything else, local paths and git's helper transports too. */
export function parseRemote(text: string): Remote | undefined {
  // URL parsers disagree on where the host ends in such text.
  if (/[\s\\]/.test(text)) return undefined;
  const short = /^\w[\w.-]*@(\w[\w.-]*):(?!\/\/)(.*)$/.exec(text);
  const written = short ? `ssh://${short[1]}/${short[2]}` : text;
  if (!URL.canParse(written)) return undefined;
  const { protocol, hostname, port, pathname } = new URL(written);
  const scheme = protocol.slice(0, -1);
  const usable = SCHEMES.has(scheme) && hostname !== '' && !hostname.startsWith('-');
  return usable ? { scheme, host: hostname.toLowerCase(), port, path: pathname } : undefined;
}

const CREDENTIALS: [RegExp, string][] = [
  // Over http, a user's name alone can be a token. Over ssh it is only a name.
  [/(\b(?:https?|oci):\/\/?)[^\s/]+@/gi, '$1'],
  [/(:\/\/)[^\s/:]*:[^\s/]+@/g, '$1'],
  // A password with a slash that was not escaped, as opposed to a port.
  [/(:\/\/)[^\s/:@[]+:(?!\d*[/,])[^\s@"']{1,200}@(?!sha256:)/g, '$1'],
  // Argo CD and helmfile name a registry without a scheme.
  [/(?<![^\s"'(=/])[\w.%-]+:[^\s/@:]+@(?=[\w-]+\.[\w.-]+(?:\/|:\w))/g, ''],
  // Text that was shortened may have lost the `@` that marks a login.
  [/(:\/\/)[^\s/]+…/g, '$1…'],
  [/([?&][\w-]*(?:token|key|password|secret|sig|signature)=)[^\s&"']*[^\s&"',:;.)]/gi, '$1***'],
];

export function withoutCredentials(text: string): string {
  if (!/[@=…]/.test(text)) return text;
  return CREDENTIALS.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), text);
}

/** Hosts that serve one forge over ssh, and the paths that a forge gives one repository on each transport. */
const SPELLINGS: [RegExp, string][] = [
  [/^(?:www|ssh|altssh)\./, ''],
  // An alias in ssh's configuration, which picks a key.
  [/^((?:github|gitlab)\.com|bitbucket\.org)[-_][\w-]+\//, '$1/'],
  [/^(?:dev\.azure\.com|vs-ssh\.visualstudio\.com)\/v3\//, 'dev.azure.com/'],
  [/^([\w-]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, 'dev.azure.com/$1/'],
  [/\/_git\//, '/'],
  [/^([^/]+)\/scm\/(?=[^/]+\/[^/]+$)/, '$1/'],
];

/** Host and path, without the transport, login, port, letter case and suffix that URLs of one repository differ in. */
function repositoryKey(url: string): string {
  const plain = url
    .trim()
    .toLowerCase()
    .replace(/^(?:git::)?(?:[a-z][a-z\d+]*:\/\/)?(?:[^/]*@)?/, '')
    .replace(/^([^/:]+)(?::\d+(?=\/)|:)?\/*/, '$1/')
    .replace(/\/+/g, '/')
    .replace(/(?:\.git)?\/?$/, '');
  return SPELLINGS.reduce((key, [pattern, replacement]) => key.replace(pattern, replacement), plain);
}

/** Whether two URLs name one repository, whatever the transport. */
export function sameRepository(a: string, b: string): boolean {
  return repositoryKey(a) === repositoryKey(b);
}
