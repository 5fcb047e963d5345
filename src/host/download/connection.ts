// Decides how a URL is reached: through which proxy, and trusting which certificates.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { type ClientRequest, request as plainRequest } from 'node:http';
import { type RequestOptions, request as secureRequest } from 'node:https';
import { delimiter, join } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { remember } from '../../base/collections.ts';

/** What `helm repo add` stored about a repository's certificates. */
export interface TlsSettings {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  skipsVerification?: boolean;
}

/** Where Debian, Fedora, openSUSE and Alpine keep the certificates that the machine trusts. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const contexts = new Map<string, SecureContext>();

function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** Node trusts only its own list. helm and git trust the machine's, so a company's own authority is added from there. */
function secureContext({ caFile, certFile, keyFile }: TlsSettings): SecureContext {
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  const key = JSON.stringify([caFile, certFile, keyFile, SSL_CERT_FILE, SSL_CERT_DIR]);
  return remember(contexts, key, () => {
    const inFolders = (SSL_CERT_DIR?.split(delimiter) ?? []).flatMap((folder) =>
      orNothing(() => readdirSync(folder).map((name) => join(folder, name))),
    );
    const files = [caFile, NODE_EXTRA_CA_CERTS, SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync), ...inFolders];
    return createSecureContext({
      ca: [...rootCertificates, ...files.flatMap((file) => (file ? orNothing(() => [readFileSync(file)]) : []))],
      ...(certFile && keyFile && { cert: readFileSync(certFile), key: readFileSync(keyFile) }),
    });
  });
}

export function connect(url: URL, options: RequestOptions, tls: TlsSettings = {}): ClientRequest {
  // As in helm, no proxy stands between a machine and itself.
  const proxy = LOOPBACK.test(url.hostname) ? '' : getProxyForUrl(url.href);
  if (url.protocol === 'http:') return plainRequest(url, { ...options, agent: !!proxy && new HttpProxyAgent(proxy) });
  const trust = { secureContext: secureContext(tls), rejectUnauthorized: !tls.skipsVerification };
  return secureRequest(url, { ...options, ...trust, agent: !!proxy && new HttpsProxyAgent(proxy, trust) });
}
