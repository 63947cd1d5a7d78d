import type { Readable, Writable } from 'node:stream';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { PlainObject } from '../values/plain.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';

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

/** What a task has a long-lived program do. It may change the host. */
export interface Errand<Result> {
  start(): Promise<Result>;
  /** Called when the task is aborted, unless stopping could do harm. The errand should then end soon. */
  stop(): void;
  /** Names it, if it may be a package manager or a restart although no such process is to be seen. */
  readonly delicate?: string;
}

/** One change to a host. It fails with any exit code but 0. */
export type Step = Script | Command;

/**
 * Says that some steps are the last of a module's work, and how a host that is left alone with them, under `async`,
 * is to write the task's result.
 */
export interface Forecast {
  /** When they succeed. `changed` is true unless it says otherwise. */
  readonly result?: PlainObject;
  /** When one fails. Its exit code and output are added, and `msg` is its errors unless it is given. */
  readonly failure?: PlainObject;
  /**
   * What becomes of the last step's output. As `text` it is added, with the exit code. A `command` has its times added
   * too, which makes the result complete. A `result` is the JSON result itself.
   */
  readonly output?: 'text' | 'command' | 'result';
  /** Takes line breaks off the end of the output. */
  readonly stripsOutput?: boolean;
  readonly successCodes?: readonly number[];
  /** Patterns for `grep -E`, which tell from the last step's output whether anything changed. */
  readonly changedIf?: string;
  readonly unchangedIf?: string;
}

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
  /** Whether the session runs on a terminal, as some become methods need. */
  readonly isOnTerminal?: boolean;
  /** The session's environment with the task's `environment` on top. */
  readonly env: ReadonlyMap<string, string>;
}

/** The part of the platform that does not depend on the login. */
export type System = Pick<Platform, 'kernel' | 'tools' | 'selinux'>;

/** One output for each input, in the same order: undefined for one that must be read alone, in its turn. */
export type ReadAll<Input, Output> = (host: ReadOnlyHost, inputs: readonly Input[]) => Promise<(Output | undefined)[]>;

/** One host as one user, with the task's `environment` set. It connects when it is first used. */
export interface ReadOnlyHost {
  /** After a change to the host this waits for the new login. Ask for it after a read, or together with one. */
  platform(): Promise<Platform>;
  /** Waits only for the first login. */
  system(): Promise<System>;
  /** One round trip. Calls that are made together, as in Promise.all, share it. Any exit code is an answer. */
  probe(script: Script): Promise<Reply>;
  /** Like `probe`, giving standard output as text. A failure throws StepFailed, but `missingRc` gives null. */
  query(script: Script): Promise<string>;
  query(script: Script, options: { missingRc: number }): Promise<string | null>;
  /**
   * Set while reads travel together. One call of `readAll` gets many inputs, and equal keys mean equal inputs. Given
   * undefined, read alone.
   */
  readTogether?<Input, Output>(readAll: ReadAll<Input, Output>, input: Input, key: string): Promise<Output | undefined>;
  /** A script's standard output in constant memory. A failure throws StepFailed at the end. */
  stream(script: Script): AsyncIterable<Buffer>;
  /**
   * Computes something about the host once for each connection and user, such as which provider it needs. With
   * `untilChange`, it is computed again after a task has changed the host.
   */
  once<T>(compute: (host: ReadOnlyHost) => Promise<T>, options?: { untilChange: boolean }): Promise<T>;
}

/** A host that may be changed. */
export interface Host extends ReadOnlyHost {
  /** The task's `environment`. */
  readonly environment: ReadonlyMap<string, string>;
  /** The same host, whose work is also stopped by `signal`. */
  until(signal: AbortSignal): Host;
  /** Waits until this host is one of those that may be changed now. `apply` and `run` do so themselves. */
  awaitTurn(): Promise<void>;
  /** Runs the steps in order, in as few round trips as it can. The first failure stops it and throws StepFailed. */
  apply(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]>;
  /** Any exit code is an answer. */
  run(command: Command, forecast?: Forecast): Promise<Reply>;
  /** Starts a program that outlives the task. It ends with the connection, after a change, or if its channel is needed. */
  spawn(script: Script, environment?: ReadonlyMap<string, string>): Promise<Program>;
  /** Gives undefined, and starts nothing, if the program has ended or is no longer what a fresh login would give. */
  employ<Result>(program: Program, errand: Errand<Result>): Promise<Result | undefined>;
  /** Ends the host's shells of every other user and renews this one at its next use: for changes to accounts. */
  renewSessions(): Promise<void>;
  /** Closes the connection; the next use opens a new one. */
  disconnect(): Promise<void>;
}

/** A script or command ended with an exit code other than 0. The message is what it said. */
export class StepFailed extends FettleError {
  constructor(
    readonly step: Step,
    readonly reply: Reply,
  ) {
    super({
      code: 'step-failed',
      summary: reply.complaint || `a command on the host failed with exit code ${reply.rc}`,
    });
  }
}

/** The host could not be reached, or the link was lost. It is counted apart from failures. */
export class Unreachable extends FettleError {}
