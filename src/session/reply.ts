import { bytesToText } from '../text/bytes.ts';

const COMPLAINT_LENGTH = 2000;

/** Why a command could not be started: its program is missing or not executable, or `cwd` cannot be entered. */
export type Unstarted = 'missing' | 'denied' | 'cwd';

/** What a script or a command did. Its text loses nothing: `textToBytes` gives back even bytes that are not UTF-8. */
export class Reply {
  #stdout?: string;
  #stderr?: string;

  constructor(
    /** Negative when a signal ended a command: -9 for SIGKILL. */
    readonly rc: number,
    readonly stdoutBytes: Buffer,
    readonly stderrBytes: Buffer,
    readonly unstarted?: Unstarted,
  ) {}

  get stdout(): string {
    this.#stdout ??= bytesToText(this.stdoutBytes);
    return this.#stdout;
  }

  get stderr(): string {
    this.#stderr ??= bytesToText(this.stderrBytes);
    return this.#stderr;
  }

  /** What it said of its failure: standard error, or else the end of standard output. */
  get complaint(): string {
    return this.stderr.trim() || this.stdout.trim().slice(-COMPLAINT_LENGTH);
  }

  /** For an error, which must not show a file's content. */
  withoutStdout(): Reply {
    return new Reply(this.rc, Buffer.alloc(0), this.stderrBytes, this.unstarted);
  }
}
