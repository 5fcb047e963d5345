import { connect } from 'node:tls';
import type { Remote } from '../../base/url.ts';

const NOT_TLS = /wrong version number|packet length too long/i;

/** Whether a host answers a TLS greeting with something else. Nothing is sent after the handshake, so no trust is needed. */
export function speaksPlainHttp({ host, port }: Remote, seconds: number): Promise<boolean> {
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
