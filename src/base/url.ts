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

export function withoutCredentials(text: string): string {
  return text
    .replace(/(\b(?:https?|oci):\/\/)[^\s/]+@/g, '$1')
    .replace(/(:\/\/)[^\s/:]*:[^\s/]+@/g, '$1')
    .replace(/([?&][\w-]*(?:token|key|password|secret|sig|signature)=)[^\s&"']+/gi, '$1***');
}

/** Whether two URLs name one git repository, whatever the transport. */
export function sameRepository(a: string, b: string): boolean {
  const [first, second] = [a, b].map((url) => {
    const remote = parseRemote(url);
    return remote && `${remote.host}/${remote.path.replace(/^\/+|(?:\.git)?\/*$/g, '')}`.toLowerCase();
  });
  return a === b || (first !== undefined && first === second);
}
