import { userInfo } from 'node:os';
import { catalogued } from '../../builtins.ts';
import type { Settings } from '../../config/settings.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { renderDiagnostic } from '../../diagnostics/render-diagnostic.ts';
import type { HostConsole } from '../../executor/console.ts';
import { pluginLibrary } from '../doc/library.ts';
import type { Io } from '../frame/io.ts';
import { interruption } from '../frame/terminal.ts';
import { usageError } from '../frame/usage-error.ts';
import { CONSOLE_COMMANDS, describeCommands, type State } from './commands.ts';
import { completions } from './completions.ts';

/** Reads the console's lines and carries them out. */
export class Conversation {
  readonly #state: State;
  /** Kept only in memory, since a line may hold a password. */
  readonly #history: string[] = [];
  #isTerminated = false;

  constructor(
    private readonly hosts: HostConsole,
    { pattern, check }: { pattern: string; check: boolean },
    private readonly settings: Settings,
    private readonly io: Io,
  ) {
    this.#state = { pattern, keywords: { become: settings.become, check_mode: check, diff: settings.diffAlways } };
  }

  /** Until the input ends. In a terminal, Ctrl-C ends only the present line. */
  async hold(): Promise<void> {
    const { io } = this;
    for (const signal of ['SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        this.#isTerminated = true;
      });
    }
    // A bad pattern is an error of the command line.
    this.hosts.hosts(this.#state.pattern);
    io.display.print('Welcome to the fettle console. Type help or ? to list commands.\n');
    for (let goesOn = true; goesOn; ) {
      try {
        goesOn = await this.#turn(io.signal);
      } catch (error) {
        if (!(error instanceof FettleError)) throw error;
        if (!io.wasInterrupted) this.#complain(error);
      }
      if (io.wasInterrupted && (this.#isTerminated || !io.terminal.interactive)) throw interruption();
      io.resume();
    }
  }

  /** False when the user leaves. */
  async #turn(signal: AbortSignal): Promise<boolean> {
    const { hosts, io } = this;
    const editing = { history: this.#history, complete: (typed: string) => completions(typed, hosts) };
    const line = (await io.terminal.ask(this.#prompt(), { editing }))?.trim();
    if (line === undefined || line === 'exit' || line === 'EOF') return false;
    if (line === '' || line.startsWith('#')) return true;

    const [, word = '', argument = ''] = /^(\?|\S+)\s*(.*)$/s.exec(line) ?? [];
    const command = CONSOLE_COMMANDS.get(word);
    if (word === 'help' || word === '?') io.display.print(await this.#help(argument));
    else if (!command) await this.#run(line, word, argument, signal);
    else if (argument === '' && !command.takes.startsWith('[')) throw usageError(`usage: ${word} ${command.takes}`);
    else command.run(argument, { state: this.#state, hosts, display: io.display });
    return true;
  }

  async #run(line: string, word: string, argument: string, signal: AbortSignal): Promise<void> {
    const { pattern, keywords, forks } = this.#state;
    const call = this.#isModule(word)
      ? { module: word, args: argument }
      : { module: catalogued().serving('command-lines'), args: line.replace(/^!\s*/, '') };
    await this.hosts.run({ pattern, ...call }, { keywords, forks, signal });
  }

  #isModule(word: string): boolean {
    return /^\w[\w.-]*$/.test(word) && this.hosts.hasModule(word);
  }

  async #help(name: string): Promise<string> {
    const text = describeCommands(name || undefined);
    const page = text || (await pluginLibrary(this.hosts.project, 'module', {}).find(name))?.page();
    if (!page) throw usageError(`there is no command or module named "${name}"`);
    return page;
  }

  #prompt(): string {
    const { pattern, keywords, forks = this.settings.forks } = this.#state;
    const user = keywords.remote_user ?? this.settings.remoteUser ?? loginName(this.settings);
    const isRoot = keywords.become && (keywords.become_user ?? this.settings.becomeUser ?? 'root') === 'root';
    return `${user}@${pattern} (${this.hosts.hosts(pattern).length})[f:${forks}]${isRoot ? '#' : '$'} `;
  }

  /** Each time, unlike the problems of a run, which are shown once. */
  #complain({ diagnostic }: FettleError): void {
    const { display } = this.io;
    display.print(renderDiagnostic(display.masked(diagnostic)), { tone: 'error', stderr: true });
  }
}

const loginName = ({ config: { env } }: Settings): string => env.LOGNAME ?? env.USER ?? userInfo().username;
