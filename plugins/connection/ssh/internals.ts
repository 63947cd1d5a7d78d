import type { Readable } from 'node:stream';
import type { Client, ClientChannel, ParsedKey } from 'ssh2';

// Everything that reaches past ssh2's public API is here. package.json pins its version, and the SSH tests cover each.

type Signer = (data: Buffer, done: (signature: Buffer) => void) => void;

type PayloadHandler = (payload: Buffer) => unknown;

interface Protocol {
  /** Gets each message between key exchanges. Every new decipher starts with it. */
  _onPayload: PayloadHandler;
  _decipher: { _onPayload: PayloadHandler };
  _handlers: {
    USERAUTH_PK_OK(protocol: Protocol): void;
    USERAUTH_FAILURE(protocol: Protocol, methods: string[], partial: boolean): void;
    GLOBAL_REQUEST(protocol: Protocol, name: string, wantReply: boolean, data: unknown): void;
  };
  ping(): void;
  authPK(user: string, key: ParsedKey, algorithm?: string, sign?: Signer): void;
  session(channel: number, window: number, packetSize: number): void;
  exec(channel: number, command: string, wantReply: boolean): void;
  env(channel: number, name: string, value: string, wantReply: boolean): void;
  openssh_agentForward(channel: number, wantReply: boolean): void;
}

interface Internals {
  _protocol: Protocol;
  _agentFwdEnabled: boolean;
  _remoteVer?: string;
  _chanMgr: { add(onOpen: (error: Error | undefined, channel: ClientChannel) => void): number };
  _resetKA(): void;
}

interface ChannelInternals {
  outgoing: { id: number; window: number; state: string };
  _callbacks: ((hasFailed: boolean) => void)[];
}

const internalsOf = (client: Client) => client as unknown as Internals;

export interface LoginHooks {
  /** A key is about to be offered. "sign" saves the round trip that asks whether the server wants it. */
  offering(algorithm: string): 'ask' | 'sign' | 'stop';
  /** ssh2 does not pass this on after an agent's key, so a second factor would be missed. */
  refused(methods: string[], partial: boolean): void;
}

/** Call right after `connect`. */
export function hookLogin(client: Client, hooks: LoginHooks): void {
  const protocol = internalsOf(client)._protocol;
  const { authPK, _handlers: handlers } = protocol;
  const { USERAUTH_FAILURE: failure, GLOBAL_REQUEST: request } = handlers;
  protocol.authPK = (user, key, algorithm, sign) => {
    const choice = sign ? 'ask' : hooks.offering(algorithm ?? key.type);
    if (choice === 'sign') handlers.USERAUTH_PK_OK(protocol);
    else if (choice === 'ask') authPK.call(protocol, user, key, algorithm, sign);
  };
  handlers.USERAUTH_FAILURE = (_, methods, partial) => {
    hooks.refused(methods, partial);
    failure(protocol, methods, partial);
  };
  handlers.GLOBAL_REQUEST = (_, name, wantReply, data) => {
    if (wantReply || !name.startsWith('hostkeys-')) return request(protocol, name, wantReply, data);
    // ssh2 would have the server prove all its other keys, which costs both sides more than the login. But sshd holds
    // back its next reply until this message is acknowledged, and sending anything saves those 40 ms.
    protocol.ping();
  };
}

const MESSAGE = { ignore: 2, unimplemented: 3, debug: 4, keyExchangeInit: 20 };
const CHATTER: readonly unknown[] = [MESSAGE.ignore, MESSAGE.unimplemented, MESSAGE.debug];

/**
 * Strict key exchange forbids these messages in the first exchange alone, but ssh2 hangs up on them in later ones too.
 * Servers may send them at any time, as keepalives, padding and notices. Call right after `connect`.
 */
export function allowChatterInRekeys(client: Client): void {
  const protocol = internalsOf(client)._protocol;
  const { _onPayload: betweenExchanges } = protocol;
  protocol._onPayload = (payload) => {
    const result = betweenExchanges(payload);
    if (payload[0] === MESSAGE.keyExchangeInit) {
      const { _onPayload: inExchange } = protocol._decipher;
      protocol._decipher._onPayload = (next) => (CHATTER.includes(next[0]) ? undefined : inExchange(next));
    }
    return result;
  };
}

/** As in ssh, anything from the server shows that it is alive. ssh2 counts only replies, which a transfer can hold up. */
export function keepAliveOnData(client: Client, stream: Readable): void {
  stream.on('data', () => internalsOf(client)._resetKA());
}

/** Sends these before each command without awaiting replies, as ssh does. ssh2 would fail if a server declined one. */
export function prepareCommands(client: Client, env: ReadonlyMap<string, string>, forwardAgent: boolean): void {
  const internals = internalsOf(client);
  const protocol = internals._protocol;
  const { exec } = protocol;
  internals._agentFwdEnabled = forwardAgent;
  protocol.exec = (channel, command, wantReply) => {
    if (forwardAgent) protocol.openssh_agentForward(channel, false);
    for (const [name, value] of env) protocol.env(channel, name, value, false);
    exec.call(protocol, channel, command, wantReply);
  };
}

export const isOpenSsh = (client: Client): boolean => internalsOf(client)._remoteVer?.startsWith('OpenSSH') ?? false;

/** As ssh2 has them for its own channels. */
const WINDOW = 2 << 20;
const PACKET_SIZE = 32 << 10;

/** The first half of `client.exec`. */
export function openSessionChannel(client: Client): Promise<ClientChannel> {
  const { _chanMgr: channels, _protocol: protocol } = internalsOf(client);
  return new Promise((resolve, reject) => {
    const onOpen = (error: Error | undefined, channel: ClientChannel) => (error ? reject(error) : resolve(channel));
    protocol.session(channels.add(Object.assign(onOpen, { type: 'session' })), WINDOW, PACKET_SIZE);
  });
}

/** Every version of sshd allows at least twice this. */
const WINDOW_ADVANCE = 64 << 10;

/**
 * The second half, without waiting for the answer; a refusal closes the channel. False if it is closed already. For
 * OpenSSH only, which opens its window as it starts the command and before it reads on, so input can follow at once.
 */
export function startAtOnce(client: Client, channel: ClientChannel, command: string): boolean {
  const { outgoing, _callbacks: awaitingAnswer } = channel as unknown as ChannelInternals;
  if (outgoing.state !== 'open') return false;
  const advance = outgoing.window === 0 ? WINDOW_ADVANCE : 0;
  outgoing.window += advance;
  awaitingAnswer.push((hasFailed) => {
    if (hasFailed) channel.close();
    else outgoing.window -= advance;
  });
  internalsOf(client)._protocol.exec(outgoing.id, command, true);
  return true;
}
