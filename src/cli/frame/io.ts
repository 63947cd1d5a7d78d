import { loadSettings } from '../../config/load.ts';
import type { SettingOverrides, Settings } from '../../config/settings.ts';
import { ExitCode, type Report } from '../../diagnostics/diagnostic.ts';
import { printMessage } from '../../events/messages.ts';
import type { Emit } from '../../plugin/events.ts';
import { Secrets } from '../../secrets/secrets.ts';
import { Screen } from '../display/screen.ts';
import { ConsoleTerminal, interruption } from './terminal.ts';

/** A command's link to the person running it. */
export class Io {
  readonly display = new Screen();
  readonly secrets = new Secrets();
  #interrupter = new AbortController();
  readonly terminal = new ConsoleTerminal(this.display, () => this.#interrupter);
  #settings: Settings | undefined;
  #catchesSignals = false;

  /** `name` is what the command was started as. */
  constructor(readonly name: string) {
    this.display.hide(this.secrets);
  }

  readonly report: Report = (diagnostic) => this.display.diagnostic(diagnostic);

  /** Shows the warnings and verbose messages among a project's events: for commands that run no callbacks. */
  readonly onEvent: Emit = (event) => this.#settings && printMessage(this.display, this.#settings, event);

  /** Loads the settings with these flags on top, and applies those of colour and logging. */
  async configure(overrides: SettingOverrides): Promise<Settings> {
    this.#settings = loadSettings({ overrides, report: this.report });
    if (this.#settings.showSecrets) this.display.hide(undefined);
    await this.display.configure(this.#settings);
    return this.#settings;
  }

  /**
   * Aborted by Ctrl-C, SIGTERM and SIGHUP. Once a command has asked for it, they no longer end the process, so that
   * the command can clean up; a second one does.
   */
  get signal(): AbortSignal {
    if (!this.#catchesSignals) this.#catchSignals();
    return this.#interrupter.signal;
  }

  get verbosity(): number {
    return this.#settings?.verbosity ?? 0;
  }

  get wasInterrupted(): boolean {
    return this.#interrupter.signal.aborted;
  }

  /** Forgets an interruption, for a command that goes on after one. */
  resume(): void {
    if (!this.wasInterrupted) return;
    this.#interrupter = new AbortController();
    this.terminal.discardTypedAhead();
  }

  /** Ends the process at once, with its output whole. Nothing that a plugin left open can hold it up. */
  exit(code: number): never {
    const lost = this.display.flush();
    if (lost) this.report({ severity: 'error', code: 'output-lost', summary: `output was lost: ${lost.message}` });
    process.exit(lost && code === ExitCode.ok ? ExitCode.error : code);
  }

  #catchSignals(): void {
    this.#catchesSignals = true;
    process.on('SIGINT', () => (this.terminal.onCtrlC ? this.terminal.onCtrlC() : this.#interrupt()));
    process.on('SIGTERM', () => this.#interrupt());
    // Node undoes nohup as it starts. Output that has left the terminal is the sign that the run should outlive it.
    process.on('SIGHUP', () => this.display.isTerminal && this.#interrupt());
  }

  #interrupt(): void {
    if (this.wasInterrupted) this.exit(ExitCode.interrupted);
    this.#interrupter.abort(interruption());
  }
}
