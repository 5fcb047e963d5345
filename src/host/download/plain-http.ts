// Tells a host that does not speak https.

import { connect } from 'node:tls';
import { InputError } from '../../base/errors.ts';
import { parseRemote, type Remote } from '../../base/url.ts';
import type { Access } from './access.ts';

const PROBE_SECONDS = 10;
export const NOT_TLS = /wrong version number|packet length too long/i;

/** Whether a host answers a TLS greeting with something else. Nothing is sent after the handshake, so no trust is needed. */
function speaksPlainHttp({ host, port }: Remote, seconds: number): Promise<boolean> {
  // Behind a proxy, a direct connection is not ours to make.
  if (Object.keys(process.env).some((name) => /^(?:https|all)_proxy$/i.test(name) && process.env[name]))
    return Promise.resolve(false);
  return new Promise((resolve) => {
    const socket = connect({
      host: host.replace(/^\[|\]$/g, ''),
      port: Number(port || 443),
      rejectUnauthorized: false,
    });
    const settle = (answer: boolean): void => {
      socket.destroy();
      resolve(answer);
    };
    socket.setTimeout(seconds * 1000, () => settle(false));
    socket.on('secureConnect', () => settle(false));
    socket.on('error', ({ message }) => settle(NOT_TLS.test(message)));
  });
}

/** timoni falls back to plain http on its own. */
export async function refusePlainHttp(url: string, access: Access): Promise<void> {
  const { listed } = access.check(url);
  const remote = listed ? undefined : parseRemote(url);
  if (remote && (await speaksPlainHttp(remote, Math.min(access.seconds ?? PROBE_SECONDS, PROBE_SECONDS))))
    throw new InputError('http is allowed only for hosts listed under fetch.hosts');
}
