import { CommandRefused, type Pattern, type SendOptions } from 'fettle/internal';
import { ModuleFailure } from 'fettle/plugin';
import { echoLength, PAGER, PAGER_WIPED, plainText, screenLines, startsEcho } from './screen.ts';

/** How a task reads a device's output. */
export interface Reading {
  readonly prompts: readonly Pattern[];
  readonly errors: readonly Pattern[];
  clean?(text: string): string;
  onLines?(text: string): void;
}

/** Vendors' patterns for prompts were written for a window of this size. */
const PROMPT_WINDOW = 256;
/** Holds the longest echo, and the longest question. */
const RECENT = 8192;
const MOST_CHARACTERS = 128 << 20;

/** What a device says to one command, which may arrive cut at any place. */
export class Response {
  readonly #pages: string[] = [];
  #page: string[] = [];
  /** The end of what has come since a key was last pressed. */
  #recent = '';
  #size = 0;
  #hasTyped = false;
  #unshown = '';
  #unanswered: NonNullable<SendOptions['questions']>;
  #answered: Pattern | undefined;

  constructor(
    private readonly command: string,
    private readonly options: SendOptions,
    private readonly reading: Reading,
    /** Whether the device is known to echo. */
    private readonly echoes: boolean,
  ) {
    this.#unanswered = options.questions ?? [];
  }

  /** Gives the keys to press, if the device is waiting for any. */
  add(text: string): string | undefined {
    this.#size += text.length;
    if (this.#size > MOST_CHARACTERS) throw new ModuleFailure('the device sent over 128 MiB for one command');
    this.#page.push(text);
    this.#recent = this.#recent.slice(-RECENT) + text;
    this.#show(text);
    const keys = this.#answer() ?? this.#turnPage();
    if (keys !== undefined) [this.#recent, this.#hasTyped] = ['', true];
    return keys;
  }

  /** The last line, if it looks like a prompt. */
  get prompt(): string | undefined {
    const end = this.#recent.slice(-2 * PROMPT_WINDOW);
    const cleaned = this.reading.clean?.(end) ?? end;
    const plain = plainText(cleaned);
    // Some vendors' patterns include escape sequences.
    const windows = [...new Set([plain, cleaned])].map((text) => text.slice(-PROMPT_WINDOW));
    const matches = windows.some((text) => this.reading.prompts.some((pattern) => pattern.test(text)));
    return matches && !plain.endsWith('\n') ? screenLines(plain).at(-1) : undefined;
  }

  get lastWords(): string {
    return this.#plain(this.#recent).trim().slice(-PROMPT_WINDOW);
  }

  /** Call it once the prompt has come. */
  read(): { readonly isEchoed: boolean; readonly isEmpty: boolean; output(): string } {
    const text = this.#plain(this.#pages.join('') + this.#currentPage());
    const lines = screenLines(text);
    const start = this.#afterEcho(lines);
    const output = () => {
      const prompt = lines.at(-1)?.trim() ?? '';
      const body = lines.slice(start);
      const kept = this.options.keepsPrompt ? body : body.filter((line) => !prompt || !line.startsWith(prompt));
      const shown = kept.join('\n').trim();
      // A description may well hold the word "error", so the echo is not searched.
      const searched = `\r\n${body.join('\r\n')}`;
      if (this.reading.errors.some((pattern) => pattern.test(searched))) throw new CommandRefused(text, shown);
      return shown;
    };
    return { isEchoed: start > 0, isEmpty: lines.slice(0, -1).every((line) => !line.trim()), output };
  }

  /** What comes before the echo is left over from earlier commands, or is the device's log. */
  #afterEcho(lines: readonly string[]): number {
    const length = echoLength(lines, this.command);
    const command = this.command.trim();
    if (length > 0 || !this.echoes || !command) return length;
    const isEcho = (line: string) =>
      line.endsWith(command) && (line === command || this.#isPrompt(line.slice(0, -command.length)));
    return lines.slice(0, -1).findIndex((line) => isEcho(line.trim())) + 1;
  }

  #isPrompt(text: string): boolean {
    return this.reading.prompts.some((pattern) => pattern.test(text.slice(-PROMPT_WINDOW)));
  }

  #answer(): string | undefined {
    const { answersAll, newline = true, failsIfAskedAgain } = this.options;
    const repeated = failsIfAskedAgain ? this.#answered : undefined;
    if (this.#unanswered.length === 0 && !repeated) return undefined;
    let said = this.#plain(this.#recent);
    if (!this.#hasTyped && this.#size <= RECENT) {
      // An escape sequence may be only half there.
      if (startsEcho(said.replace(/\x1b[^a-z]*$/i, ''), this.command) && !said.includes('\n')) return undefined;
      const lines = screenLines(said);
      said = `\r\n${lines.slice(this.#afterEcho(lines)).join('\r\n')}`;
    }
    const asked = this.#unanswered.slice(0, answersAll ? 1 : undefined).find(({ prompt }) => prompt.test(said));
    if (!asked && repeated?.test(said)) throw new ModuleFailure(`the device refused the answer to: ${this.lastWords}`);
    if (!asked) return undefined;
    this.#answered = asked.prompt;
    this.#unanswered = answersAll ? this.#unanswered.slice(1) : [];
    return asked.answer + (newline ? '\r' : '');
  }

  #turnPage(): string | undefined {
    if (!PAGER.test(this.#recent.slice(-PROMPT_WINDOW))) return undefined;
    const page = this.#currentPage();
    this.#pages.push(page.slice(0, -PROMPT_WINDOW) + page.slice(-PROMPT_WINDOW).replace(PAGER, ''));
    [this.#page, this.#unshown] = [[], ''];
    return ' ';
  }

  #currentPage(): string {
    const page = this.#page.join('');
    return this.#pages.length > 0 ? page.replace(PAGER_WIPED, '') : page;
  }

  #show(text: string): void {
    if (!this.reading.onLines) return;
    const end = text.lastIndexOf('\n') + 1;
    const whole = end > 0 ? this.#unshown + text.slice(0, end) : '';
    this.#unshown = end > 0 ? text.slice(end) : this.#unshown + text;
    const lines = screenLines(this.#plain(whole.replace(PAGER_WIPED, '')));
    const shown = lines.slice(this.command.trim() ? echoLength(lines, this.command) : 0).join('\n');
    if (shown) this.reading.onLines(shown);
  }

  #plain(text: string): string {
    return plainText(this.reading.clean?.(text) ?? text);
  }
}
