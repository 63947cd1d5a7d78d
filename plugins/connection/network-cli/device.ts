import {
  CommandRefused,
  type DeviceSession,
  type FileTransfer,
  Lock,
  type SessionUse,
  type TerminalPlugin,
} from 'fettle/internal';
import { type Channel, type Controller, FettleError, ModuleFailure } from 'fettle/plugin';
import type { DeviceDestination } from './destination.ts';
import { Dialogue } from './dialogue.ts';
import { Line } from './line.ts';
import { mannersOf } from './manners.ts';

export interface Ways {
  /** Logs in, and gives the device's terminal. Destroying the channel logs out. */
  dial(line: Line): Promise<Channel>;
  transfer(line: Line, file: FileTransfer): Promise<void>;
}

const CLOSING_MS = 2000;

/** One device for the whole run: its login, and the mode that tasks have left it in. */
export class Device {
  dialogue: Dialogue | undefined;
  readonly #lock = new Lock();
  #last: Line | undefined;
  #hasBecome = false;
  /** The prompt outside configuration mode. */
  #home = '';
  #firstPrompt = '';
  /** An earlier item of the task's loop has entered a mode, which the later ones count on. */
  #isInTasksMode = false;

  constructor(
    readonly destination: DeviceDestination,
    readonly terminal: TerminalPlugin,
    readonly ways: Ways,
    private readonly controller: Controller,
  ) {}

  get networkOs(): string {
    return this.destination.networkOs;
  }

  forTask(use: SessionUse): DeviceSession {
    const hold = async <T>(work: (line: Line) => Promise<T>) => {
      const manners = await use.read((variables) => mannersOf(variables, this.terminal, this.controller.settings));
      return this.#lock.hold(use.task, use.signal, () => work(new Line(this, use, manners)));
    };
    const run = async (line: Line, command: string) => {
      await line.logIn();
      line.isLive = true;
      let stdout = '';
      try {
        for (const one of command.trim().split(/\r?\n/)) stdout += withEnd(await line.send(one));
        return { rc: 0, stdout, stderr: '' };
      } catch (error) {
        if (!(error instanceof CommandRefused)) throw error;
        return { rc: 1, stdout: stdout + withEnd(error.output), stderr: '' };
      }
    };
    return { hold, run: (command) => hold((line) => run(line, command)), close: () => this.close() };
  }

  /** Brings the device to where a task expects it: logged in, out of configuration mode, and with its privileges. */
  async prepare(line: Line): Promise<void> {
    const isSameTask = this.#last?.use.task === line.use.task;
    this.#last = line;
    // An item that entered a mode and then failed did not mean to stay there.
    const isMeant = this.#isInTasksMode || this.dialogue?.hasFailed === false;
    this.#isInTasksMode = isSameTask && isMeant && line.prompt.trim() !== this.#home;
    if (this.#isInTasksMode && !line.isLoggedIn) {
      throw new ModuleFailure('nothing more was sent, since the login was lost in a mode that this loop had entered');
    }
    if (this.#isInTasksMode) return;
    if (!line.isLoggedIn) return this.#logIn(line, true);
    const found = line.prompt.trim();
    if (found !== this.#home) await this.#tolerate('fail', () => this.terminal.leaveConfiguration?.(line));
    // It was in no mode, then, but has a new name.
    if (line.prompt.trim() === found) this.#home = found;
    await this.#changePrivileges(line);
    if (!line.isLoggedIn) await this.#logIn(line, false);
  }

  async logOut(): Promise<void> {
    const [dialogue, last] = [this.dialogue, this.#last];
    if (last?.isLoggedIn && this.terminal.close) {
      const line = new Line(this, { ...last.use, signal: AbortSignal.timeout(CLOSING_MS) }, last.manners).asItIs();
      // Its command is often one that hangs up.
      await this.terminal.close(line).catch(() => {});
    }
    [this.dialogue, this.#last] = [undefined, undefined];
    await dialogue?.close();
  }

  close(): Promise<void> {
    return this.#lock.hold(this, undefined, () => this.logOut());
  }

  /** A wrong password ends a login, since the device keeps asking for another. The next has no `mayBecome`. */
  async #logIn(line: Line, mayBecome: boolean): Promise<void> {
    const { greeting, connectTimeout: seconds, onTerminalError } = line.manners;
    await this.dialogue?.close();
    this.dialogue = undefined;
    const dialogue = new Dialogue(await this.ways.dial(line));
    [this.dialogue, this.#hasBecome] = [dialogue, !mayBecome];
    try {
      // A banner may say anything.
      await dialogue.exchange(undefined, greeting, { ...line.patience, errors: [], seconds, timer: 'connect' });
      this.#firstPrompt = line.prompt.trim();
      // Some devices let only a privileged user set up the terminal.
      if (mayBecome) await this.#changePrivileges(line);
      if (mayBecome && dialogue.isOver) return await this.#logIn(line, false);
      await this.#tolerate(onTerminalError, () => this.terminal.open?.(line));
    } catch (error) {
      this.dialogue = undefined;
      await dialogue.close();
      throw error;
    }
    this.#home = line.prompt.trim();
  }

  async #changePrivileges(line: Line): Promise<void> {
    const { become } = line.use;
    if (this.#hasBecome === (become !== undefined)) return;
    if (become) await this.#tolerate(line.manners.onBecomeError, () => this.terminal.become?.(line, become.password));
    // A login that had its privileges from the start keeps them.
    else if (line.prompt.trim().at(-1) !== this.#firstPrompt.at(-1))
      await this.#tolerate('fail', () => this.terminal.unbecome?.(line));
    [this.#hasBecome, this.#home] = [become !== undefined, line.prompt.trim()];
  }

  async #tolerate(reaction: string, work: () => Promise<unknown> | undefined): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof FettleError) || this.#last?.use.signal.aborted) throw error;
      // What the terminal plugin was refused is not the answer to the task's own command.
      if (reaction === 'fail') throw new ModuleFailure(error.message, {}, error.diagnostic.hint);
      if (reaction === 'warn') this.controller.report({ ...error.diagnostic, severity: 'warning' });
    }
  }
}

const withEnd = (output: string) => output && `${output}\n`;
