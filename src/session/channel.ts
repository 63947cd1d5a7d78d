import type { Readable, Writable } from 'node:stream';
import { Unreachable } from './host.ts';

/** The standard streams of one command on a host. The command must be in a process group of its own. */
export interface Channel {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves when the command has ended, with an error if the link was at fault. It never rejects. */
  readonly closed: Promise<Unreachable | undefined>;
  /** Known once it has closed, unless a signal ended it. A connection to Windows hosts must give it. */
  readonly exitCode?: number;
  /** Lets go of the command without waiting for it. */
  destroy(): void;
}

export interface OpenOptions {
  readonly terminal: boolean;
  /** The host has just answered, so input may follow the command without waiting to hear that it has started. */
  readonly isAlive?: boolean;
  /** Whether anyone is waiting for the command's output, for a connection that has to go and fetch it. */
  readonly isAwaited?: () => boolean;
}

export interface Sftp {
  createReadStream(path: string): Readable;
  fastPut(local: string, remote: string, options: { step(): void }, done: (error?: Error | null) => void): void;
}

/** An open way to run commands on one host. */
export interface Connection {
  /** How many channels may be open at once. */
  readonly maxChannels: number;
  /** Resolves when the link is gone, for connections that have one. The next use then connects again. */
  readonly lost?: Promise<unknown>;
  /**
   * Has the account's login shell run `command`. Over SSH, an empty one gives what a person gets who logs in. Throws
   * Unreachable, or ChannelRefused when too many are open.
   */
  open(command: string, options: OpenOptions): Promise<Channel>;
  /** Only fettle's own SSH client has it. */
  sftp?(): Promise<Sftp>;
  /** Says that a channel may soon be wanted. Nothing may run on the host for it yet. */
  prepare?(): void;
  close(): Promise<void>;
  /** Called before `close` when the next connection must log in afresh, for those whose login would outlast `close`. */
  expire?(): Promise<void>;
}

/** The host is reachable but allows no further channel. */
export class ChannelRefused extends Error {}

/** The host gives no terminal. The command was not sent. */
export class TerminalRefused extends Unreachable {}

/** The channel ended while nothing was asked of it, so what has been asked since can be asked of another. */
export class EndedAtRest extends Unreachable {
  constructor() {
    super({ code: 'session-lost', summary: 'the shell on the host ended between two requests' });
  }
}
