import type { Readable, Writable } from 'node:stream';
import { FettleError } from '../values/diagnostic.ts';
import type { Script } from './script.ts';

export interface Reply {
  /** Negative when a signal ended a command: -9 for SIGKILL. */
  readonly rc: number;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
  /** Why a command could not be started: its program is missing or not executable, or `cwd` cannot be entered. */
  readonly unstarted?: 'missing' | 'denied' | 'cwd';
}

/**
 * A supervised program: it can be timed out, and may leave a daemon behind. That costs several forks more than a
 * Script, so it is for users' commands and for tools such as apt and service.
 */
export interface Command {
  readonly argv: readonly string[];
  readonly cwd?: string;
  /** Added to the task's `environment`. */
  readonly env?: Readonly<Record<string, string>>;
  /** Leaves out the task's `environment`. */
  readonly withoutEnvironment?: boolean;
  readonly stdin?: Uint8Array;
  /** Sends its standard error to its standard output. */
  readonly joinsErrors?: boolean;
  /** Pass its output on as it appears, when the run asked for live output. */
  readonly live?: boolean;
  /** Kills it once its standard error so far, read as Latin-1, passes this test. It is not asked on a terminal. */
  readonly stopWhen?: (stderr: string) => boolean;
}

/** A long-lived program on the host. It should exit when its input ends. */
export interface Program {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves when it has ended, with the end of what it wrote to standard error. */
  readonly ended: Promise<string>;
  readonly hasEnded: boolean;
  /** Says that it is at work, so that renewing sessions does not end it before the returned function is called. */
  hold(): () => void;
  close(): Promise<void>;
}

export type Step = Script | Command;

/** A step exits with this code when what was read has changed since, so that the module reads and decides again. */
export const STALE_RC = 75;

/** What the session learnt as it started, at no further round trip. */
export interface Platform {
  /** `uname -s`. */
  readonly kernel: string;
  readonly tools: 'gnu' | 'busybox' | 'bsd';
  /** Whether files have SELinux labels. */
  readonly selinux: boolean;
  readonly uid: number;
  readonly gid: number;
  readonly umask: number;
  readonly cwd: string;
  /** The session's environment with the task's `environment` on top. */
  readonly env: ReadonlyMap<string, string>;
}

/** One output for each input, in the same order: undefined for one that must be read alone, in its turn. */
export type ReadAll<Input, Output> = (host: ReadOnlyHost, inputs: readonly Input[]) => Promise<(Output | undefined)[]>;

/** One host as one user, with the task's `environment` set. It connects when it is first used. */
export interface ReadOnlyHost {
  platform(): Promise<Platform>;
  /** One round trip. Calls that are made together, as in Promise.all, share it. Any exit code is an answer. */
  probe(script: Script): Promise<Reply>;
  /** Like `probe`, giving standard output as text. A failure throws StepFailed, but `missingRc` gives null. */
  query(script: Script): Promise<string>;
  query(script: Script, options: { missingRc: number }): Promise<string | null>;
  /** Set while a loop reads ahead. One call of `readAll` gets all items' inputs. Given undefined, read alone. */
  readTogether?<Input, Output>(readAll: ReadAll<Input, Output>, input: Input): Promise<Output | undefined>;
  /** A script's standard output in constant memory. A failure throws StepFailed at the end. */
  stream(script: Script): AsyncIterable<Buffer>;
  /** Computes something about the host once for each connection and user, such as which provider it needs. */
  once<T>(compute: (host: ReadOnlyHost) => Promise<T>): Promise<T>;
}

export interface Host extends ReadOnlyHost {
  /** The task's `environment`. */
  readonly environment: ReadonlyMap<string, string>;
  /** The same host, whose work is also stopped by `signal`. */
  until(signal: AbortSignal): Host;
  /** Runs the steps in order, in as few round trips as it can. The first failure stops it and throws StepFailed. */
  apply(steps: readonly Step[]): Promise<Reply[]>;
  /** Any exit code is an answer. */
  run(command: Command): Promise<Reply>;
  /** Starts a program that outlives the task. It ends with the connection, or when sessions are renewed. */
  spawn(script: Script, environment?: ReadonlyMap<string, string>): Promise<Program>;
  /** Ends the host's shells of every other user and renews this one at its next use: for changes to accounts. */
  renewSessions(): Promise<void>;
  /** Closes the connection; the next use opens a new one. */
  disconnect(): Promise<void>;
}

export class StepFailed extends FettleError {
  constructor(
    readonly step: Step,
    readonly reply: Reply,
  ) {
    const said = reply.stderr.toString().trim() || reply.stdout.toString().trim().slice(-2000);
    super({ code: 'step-failed', summary: said || `a command on the host failed with exit code ${reply.rc}` });
  }
}

/** The host could not be reached, or the link was lost. It is counted apart from failures. */
export class Unreachable extends FettleError {}
