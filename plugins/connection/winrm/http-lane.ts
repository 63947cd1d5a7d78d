import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { basicAuthorization, messageOf, openSocket, readBody, type SocketOptions, sendRequest } from 'fettle/internal';
import { FettleError } from 'fettle/plugin';
import { channelBinding } from './channel-binding.ts';
import { cannotConnect, notUnderstood } from './errors.ts';
import { type Answer, type Lane, LONGEST_IDLE_MS } from './lane.ts';
import type { OwnLogin } from './logins.ts';
import { authenticate, NEGOTIATE_MESSAGE } from './ntlm-login.ts';
import { Sealing } from './ntlm-sealing.ts';
import { readSealed, SEALED_TYPE, SOAP_TYPE, writeSealed } from './sealed-body.ts';

export interface HttpRoute extends Omit<SocketOptions, 'signal'> {
  readonly url: URL;
  readonly login: OwnLogin;
}

interface Response {
  readonly status: number;
  readonly headers: IncomingMessage['headers'];
  readonly body: Buffer;
}

const CERTIFICATE_LOGIN = 'http://schemas.dmtf.org/wbem/wsman/1/wsman/secprofile/https/mutual';
/** Far more than the envelopes that fettle asks for. */
const LARGEST_ANSWER = 8 << 20;

/** Node may let go of a socket only after the answer's end, and would then take the next request's listeners away. */
const whenReleased = (socket: Socket) =>
  new Promise<void>((resolve) => {
    const release = () => {
      socket.off('free', release).off('close', release);
      resolve();
    };
    socket.on('free', release).on('close', release);
  });

/** One TCP connection at a time, since an NTLM login and its keys belong to a connection. */
export class HttpLane implements Lane {
  readonly #closing = new AbortController();
  #socket?: Socket;
  #sealing?: { readonly outgoing: Sealing; readonly incoming: Sealing };

  constructor(private readonly route: HttpRoute) {}

  async exchange(envelope: string, seconds: number): Promise<Answer> {
    try {
      if (!this.#socket?.writable) await this.#connect(seconds);
      const response = await this.#postEnvelope(Buffer.from(envelope), seconds);
      return { status: response.status, text: this.#opened(response).toString() };
    } catch (error) {
      this.#socket?.destroy();
      throw error instanceof FettleError ? error : this.#explain(error);
    }
  }

  close(): void {
    this.#closing.abort();
    this.#socket?.destroy();
  }

  async #connect(seconds: number): Promise<void> {
    const { url, login, ...options } = this.route;
    this.#sealing = undefined;
    const socket = await openSocket(url, { ...options, timeout: seconds, signal: this.#closing.signal });
    socket.on('timeout', () => socket.destroy(new Error(`no answer within ${(socket.timeout ?? 0) / 1000} seconds`)));
    this.#socket = socket;
    if (login.kind !== 'ntlm') return;

    const negotiate = (token: Buffer) =>
      this.#post({ authorization: `Negotiate ${token.toString('base64')}` }, seconds);
    const isBound = login.bindsChannel && url.protocol === 'https:';
    const binding = isBound ? channelBinding((socket as TLSSocket).getPeerCertificate().raw) : undefined;
    const challenge = this.#challengeIn(await negotiate(NEGOTIATE_MESSAGE));
    const service = `http/${url.hostname}`;
    const { message, sessionKey } = await authenticate(challenge, { ...login, service, channelBinding: binding });
    this.#requireAdmission(await negotiate(message));
    if (!login.seals) return;
    const outgoing = new Sealing(sessionKey, 'client-to-server');
    this.#sealing = { outgoing, incoming: new Sealing(sessionKey, 'server-to-client') };
  }

  #challengeIn(response: Response): Buffer {
    const token = /\bNegotiate ([\w+/=]+)/i.exec(response.headers['www-authenticate'] ?? '')?.[1];
    if (token) return Buffer.from(token, 'base64');
    this.#requireAdmission(response);
    throw notUnderstood(`it has the status ${response.status}, and no NTLM challenge`);
  }

  async #postEnvelope(envelope: Buffer, seconds: number): Promise<Response> {
    const { login } = this.route;
    const headers = {
      ...(login.kind === 'basic' && { authorization: basicAuthorization(login.user, login.password) }),
      ...(login.kind === 'certificate' && { authorization: CERTIFICATE_LOGIN }),
      ...(this.#sealing && { 'content-type': SEALED_TYPE }),
    };
    const body = this.#sealing ? writeSealed(this.#sealing.outgoing.seal(envelope)) : envelope;
    return this.#requireAdmission(await this.#post(headers, seconds, body));
  }

  async #post(own: Record<string, string>, seconds: number, body: Buffer = Buffer.alloc(0)): Promise<Response> {
    const { url, proxy } = this.route;
    const socket = this.#socket as Socket;
    if (!socket.writable) throw new Error('the server closed the connection during the login');
    socket.setTimeout(seconds * 1000);
    const headers = { 'user-agent': 'fettle', 'content-type': SOAP_TYPE, connection: 'keep-alive', ...own };
    const released = whenReleased(socket);
    const response = await sendRequest(url, { method: 'POST', headers, body, socket, proxy });
    const tooLarge = () => notUnderstood(`it is larger than ${LARGEST_ANSWER >> 20} MiB`);
    const answer = await readBody(response, LARGEST_ANSWER, tooLarge);
    await released;
    socket.setTimeout(LONGEST_IDLE_MS);
    return { status: response.statusCode ?? 0, headers: response.headers, body: answer };
  }

  /** Anyone could have written what is not sealed, so only its status is kept. */
  #opened({ status, headers, body }: Response): Buffer {
    if (!this.#sealing) return body;
    if (/^multipart\/encrypted/i.test(headers['content-type'] ?? '')) {
      return this.#sealing.incoming.unseal(readSealed(body));
    }
    if (status === 200) throw cannotConnect('winrm-altered', 'the answer to a sealed message was not sealed');
    // The two sides' key streams may now be out of step.
    this.#socket?.destroy();
    return Buffer.alloc(0);
  }

  #requireAdmission(response: Response): Response {
    if (response.status !== 401) return response;
    const { login, url } = this.route;
    const offers = response.headers['www-authenticate'];
    const reason = `${login.kind}: the specified credentials were rejected by the server`;
    const methods = offers?.replaceAll(/ realm="[^"]*"/g, '');
    const basicNeeds = url.protocol === 'http:' ? 'a local account, and AllowUnencrypted over HTTP' : 'a local account';
    const hint = [
      'check the login, and ansible_winrm_transport',
      ...(methods ? [`the server offers ${methods}`] : []),
      ...(login.kind === 'basic' ? [`basic needs ${basicNeeds}`] : []),
    ];
    throw cannotConnect('login-denied', reason, hint.join('; '));
  }

  #explain(error: unknown): FettleError {
    const { url, proxy } = this.route;
    const reason = `${url.host}${proxy ? `, through the proxy ${proxy.host}` : ''}: ${messageOf(error).trim()}`;
    const { code = '' } = error as NodeJS.ErrnoException;
    if (/CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/.test(code)) {
      const hint = "use the name in the host's certificate, and give its authority in ansible_winrm_ca_trust_path";
      return cannotConnect('certificate-refused', reason, hint);
    }
    const isPlain = /wrong version number|packet length too long/.test(reason);
    return cannotConnect(
      'connection-failed',
      reason,
      isPlain ? 'if it speaks HTTP, set ansible_winrm_scheme' : undefined,
    );
  }
}
