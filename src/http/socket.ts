import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { proxyAuthorization } from './proxy.ts';

export interface SocketOptions extends Pick<ConnectionOptions, 'secureContext' | 'rejectUnauthorized'> {
  readonly proxy?: URL;
  /** How many seconds connecting may take. */
  readonly timeout?: number;
  readonly signal?: AbortSignal;
}

const portOf = ({ port, protocol }: URL) => Number(port) || (protocol === 'https:' ? 443 : 80);

/** A connection for `sendRequest`'s `socket`. It is for a login that holds for one connection only, as NTLM's does. */
export async function openSocket(url: URL, { proxy, timeout, signal, ...trust }: SocketOptions): Promise<Socket> {
  const [net, tls, http] = await Promise.all([import('node:net'), import('node:tls'), import('node:http')]);
  signal?.throwIfAborted();
  const hostOf = (place: URL) => urlToHttpOptions(place).hostname ?? '';
  const peer = proxy ?? url;
  let socket = net.connect({ host: hostOf(peer), port: portOf(peer), noDelay: true });
  // An error on an idle connection only closes it.
  const ready = (event: string) =>
    once(
      socket.on('error', () => {}),
      event,
    );
  const secure = (place: URL) => {
    const host = hostOf(place);
    socket = tls.connect({ ...trust, socket, host, servername: net.isIP(host) ? undefined : host });
    return ready('secureConnect');
  };
  const giveUp = () => socket.destroy(signal?.reason);
  const timer =
    timeout && setTimeout(() => socket.destroy(new Error(`no answer within ${timeout} seconds`)), timeout * 1000);
  signal?.addEventListener('abort', giveUp);
  try {
    await ready('connect');
    if (proxy?.protocol === 'https:') await secure(proxy);
    if (url.protocol !== 'https:') return socket;
    if (proxy) {
      const path = `${url.hostname}:${portOf(url)}`;
      const headers = { host: path, connection: 'keep-alive', ...proxyAuthorization(proxy) };
      const request = http.request({ method: 'CONNECT', path, headers, createConnection: () => socket });
      const [{ statusCode, statusMessage }] = await once(request.end(), 'connect');
      if (statusCode !== 200) throw new Error(`the proxy answered ${statusCode} ${statusMessage}`);
    }
    await secure(url);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}
