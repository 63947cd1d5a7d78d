import type { Settings } from '../../config/settings.ts';
import { type Diagnostic, diagnosticKey, messageOf } from '../../diagnostics/diagnostic.ts';
import { renderDiagnostic } from '../../diagnostics/render-diagnostic.ts';
import { maskDiagnostic } from '../../events/masking/mask-diagnostic.ts';
import { MASK, Masker } from '../../events/masking/masker.ts';
import { replaceRanges } from '../../events/masking/ranges.ts';
import type { PrintOptions, Styled, Tone } from '../../plugin/callback.ts';
import type { RawDisplay } from '../../plugin/hosted-callback.ts';
import { isPlainWords, type Range } from '../../secrets/password-names.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { escapeControls, escapeWorkflowCommands, LAYOUT_SEQUENCE } from './escape.ts';
import { LogFile } from './log-file.ts';
import type { Palette } from './palette.ts';
import { isTerminal, Writer } from './writer.ts';

const SEVERITY_TONES: Readonly<Record<Diagnostic['severity'], Tone>> = {
  error: 'error',
  warning: 'warn',
  deprecation: 'deprecate',
};

const NARROWEST_BANNER = 79;
const ERASE_LINE = '\r\x1b[K';

/** The process's standard output and error, and `log_path`. */
export class Screen implements RawDisplay {
  readonly isTerminal = isTerminal('stdout');
  /** Whether text printed here could be taken for a workflow command. */
  readonly underGitHubActions = process.env.GITHUB_ACTIONS === 'true';
  readonly #stdout = new Writer(1);
  readonly #stderr = new Writer(2);
  readonly #shown = new Set<string>();
  #masker: Masker | undefined;
  #palette: Palette | undefined;
  #colorsStderr = false;
  #showsDeprecations = true;
  #log: LogFile | undefined;
  #hasStatus = false;

  /** Until it is configured, the screen has no colour and no log. */
  async configure(settings: Settings): Promise<void> {
    const { env } = settings.config;
    const allowed = !settings.nocolor && !env.NO_COLOR && env.TERM !== 'dumb';
    this.#showsDeprecations = settings.deprecationWarnings;
    if (settings.forceColor || (allowed && this.isTerminal)) {
      const { paletteOf } = await import('./palette.ts');
      this.#palette = paletteOf(settings, (diagnostic) => this.diagnostic(diagnostic));
      this.#colorsStderr = settings.forceColor || isTerminal('stderr');
    }
    if (settings.logPath) this.#openLog(settings.logPath, env.LOGNAME ?? env.USER ?? String(process.getuid?.()));
  }

  /** Events arrive masked. This covers the rest: errors that end a run, and what `debug` would put in the log. */
  hide(secrets: Secrets | undefined): void {
    this.#masker = secrets && Masker.of(secrets);
  }

  get hidesSecrets(): boolean {
    return this.#masker !== undefined;
  }

  get isColored(): boolean {
    return this.#palette !== undefined;
  }

  get columns(): number {
    return this.isTerminal ? Math.max(NARROWEST_BANNER, process.stdout.columns - 1) : NARROWEST_BANNER;
  }

  print(message: string | readonly Styled[], { tone, stderr = false, only }: PrintOptions = {}): void {
    const plain = typeof message === 'string' ? message : message.map(({ text }) => text).join('');
    if (only !== 'screen') this.#log?.add(escapeControls(this.#maskPrinted(plain)), 'INFO');
    if (only === 'log') return;
    const palette = stderr && !this.#colorsStderr ? undefined : this.#palette;
    const text = palette ? this.#paint(palette, message, tone) : this.#escape(plain);
    this.write(plain.endsWith('\n') ? text : `${text}\n`, { stderr });
  }

  /** What another program has formatted. It may set colours, move the cursor and erase, but command nothing else. */
  passOn(text: string, { stderr }: { stderr: boolean }): void {
    const pieces = text.split(LAYOUT_SEQUENCE);
    this.write(pieces.map((piece, index) => (index % 2 ? piece : this.#escape(piece))).join(''), { stderr });
  }

  banner(title: string): void {
    const text = title.trim();
    this.print(`\n${text} ${'*'.repeat(Math.max(3, this.columns - text.length))}`);
  }

  /** Each distinct problem is shown once, however many hosts have it. */
  diagnostic(diagnostic: Diagnostic, { stderr = true }: { stderr?: boolean } = {}): void {
    const key = diagnosticKey(diagnostic);
    if (this.#shown.has(key) || (diagnostic.severity === 'deprecation' && !this.#showsDeprecations)) return;
    this.#shown.add(key);
    const text = renderDiagnostic(this.masked(diagnostic));
    this.#log?.add(escapeControls(text), diagnostic.severity === 'error' ? 'ERROR' : 'WARNING');
    this.print(text, { tone: SEVERITY_TONES[diagnostic.severity], stderr, only: 'screen' });
  }

  mask(text: string): string {
    return this.#masker?.text(text) ?? text;
  }

  masked(diagnostic: Diagnostic): Diagnostic {
    return this.#masker ? maskDiagnostic(diagnostic, this.#masker) : diagnostic;
  }

  /** Exactly this data, unescaped and unlogged: for a command's own product, never for text from a host. */
  write(data: string | Uint8Array, { stderr = false } = {}): void {
    if (this.#hasStatus) this.status('');
    const writer = stderr ? this.#stderr : this.#stdout;
    // The two streams often share a pipe or a terminal, where their order shows.
    if (stderr) this.#stdout.flush();
    if (typeof data === 'string') writer.write(data);
    else writer.writeBytes(data);
    if (stderr) writer.flush();
  }

  /** A line at the foot of a terminal, which the next output erases. Empty text only erases. */
  status(text: string): void {
    if (text === '' && !this.#hasStatus) return;
    this.#hasStatus = text !== '';
    const line = escapeControls(text).replace(/\s/g, ' ');
    // With wrapping off, a line that is too long stays one line.
    this.#stdout.write(line ? `${ERASE_LINE}\x1b[?7l${this.#palette?.debug(line) ?? line}\x1b[?7h` : ERASE_LINE);
  }

  /** Writes what is pending, and gives the reason if any output has been lost. */
  flush(): Error | undefined {
    this.status('');
    this.#stdout.flush();
    this.#log?.writer.flush();
    return this.#stdout.failure ?? this.#log?.writer.failure;
  }

  /** Text that a callback printed, in which the names of JSON's fields must stay as they are. */
  #maskPrinted(text: string): string {
    const masker = this.#masker;
    if (!masker) return text;
    const isFieldName = ([start, end]: Range) =>
      isPlainWords(text.slice(start, end)) && /^[\w.]*":/.test(text.slice(end));
    return replaceRanges(
      text,
      masker.find(text).filter((range) => !isFieldName(range)),
      () => MASK,
    );
  }

  #paint(palette: Palette, message: string | readonly Styled[], usual: Tone | undefined): string {
    const pieces = typeof message === 'string' ? [{ text: message }] : message;
    const painted = pieces.map(({ text, tone = usual }: Styled) => {
      const safe = this.#escape(text);
      return tone ? safe.replace(/.+/g, (line) => palette[tone](line)) : safe;
    });
    return painted.join('');
  }

  #escape(text: string): string {
    return this.underGitHubActions ? escapeWorkflowCommands(escapeControls(text)) : escapeControls(text);
  }

  #openLog(path: string, user: string): void {
    try {
      this.#log = new LogFile(path, user);
    } catch (error) {
      this.diagnostic({ severity: 'warning', code: 'log-unwritable', summary: `not logging: ${messageOf(error)}` });
    }
  }
}
