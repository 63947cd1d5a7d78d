import { ExitCode, FettleError, type Span } from '../diagnostics/diagnostic.ts';
import { decodeEscapes } from '../text/escapes.ts';

export interface KeyValues {
  readonly options: Map<string, string>;
  /** The words that are not options, with their spacing and line ends; undefined when there are none. */
  readonly rest: string | undefined;
}

export interface KeyValueOptions {
  /** Only these keys are options, and any other `a=b` belongs to the rest. */
  readonly only?: ReadonlySet<string>;
  /** For errors. */
  readonly span?: Span;
}

/** The keys that are options inside the free-form text of command, shell, script and raw. */
export const COMMAND_OPTIONS: ReadonlySet<string> = new Set([
  'chdir',
  'creates',
  'executable',
  'removes',
  'stdin',
  'stdin_add_newline',
  'strip_empty_ends',
  'warn',
]);

const SEPARATOR = /(?<!^|\\)=/;
const UNESCAPED_QUOTE = /(?<!\\)['"]/g;
const JINJA_BLOCKS = [
  ['{{', '}}'],
  ['{%', '%}'],
  ['{#', '#}'],
] as const;

/** Reads Ansible's short form of arguments, `src=a dest="b c" mode={{ mode }}`. */
export function parseKeyValues(text: string, { only, span }: KeyValueOptions = {}): KeyValues {
  const options = new Map<string, string>();
  const rest: string[] = [];
  for (const word of splitArguments(text, span)) {
    const decoded = decodeEscapes(word, { inLiteral: false });
    const at = decoded.search(SEPARATOR);
    const key = decoded.slice(0, at);
    if (at < 0) rest.push(decoded.includes('=') ? decoded.replaceAll('\\=', '=') : word);
    else if (only && !only.has(key)) rest.push(word);
    else options.set(key.trim(), unquote(decoded.slice(at + 1).trim()));
  }
  return { options, rest: rest.length > 0 ? joinArguments(rest) : undefined };
}

/** Without one pair of enclosing quotes, if it has them. */
export function unquote(text: string): string {
  return /^(['"]).*(?<!\\)\1$/s.test(text) ? text.slice(1, -1) : text;
}

/** Splits at spaces and line ends outside quotes and Jinja blocks. A word keeps any further spacing that follows it. */
function splitArguments(text: string, span?: Span): string[] {
  const words: string[] = [];
  const append = (more: string) => words.push((words.pop() ?? '') + more);
  const nesting = new Nesting();
  const lines = text.split('\n');
  for (const [lineIndex, line] of lines.entries()) {
    let continued = false;
    for (const [index, piece] of line.split(' ').entries()) {
      if (piece === '\\' && !nesting.quote) continued = true;
      else if (nesting.isOpen || piece === '') {
        if (index > 0 || piece !== '') append(index > 0 ? ` ${piece}` : piece);
      } else words.push(piece);
      nesting.read(piece);
    }
    if (!continued && lineIndex < lines.length - 1) append('\n');
  }
  if (nesting.isOpen) throw unbalanced(nesting.quote, span);
  return words;
}

function joinArguments(words: readonly string[]): string {
  return words.map((word, index) => (index === 0 || words[index - 1]?.endsWith('\n') ? word : ` ${word}`)).join('');
}

/** The quote and the Jinja blocks that are open so far. Ansible counts the two apart from each other. */
class Nesting {
  quote: string | undefined;
  #depths = [0, 0, 0];

  get isOpen(): boolean {
    return this.quote !== undefined || this.#depths.some((depth) => depth > 0);
  }

  read(piece: string): void {
    for (const mark of piece.match(UNESCAPED_QUOTE) ?? []) {
      if (this.quote === undefined) this.quote = mark;
      else if (this.quote === mark) this.quote = undefined;
    }
    if (!/[{}]/.test(piece)) return;
    this.#depths = JINJA_BLOCKS.map(([open, close], kind) =>
      Math.max(0, (this.#depths[kind] ?? 0) + piece.split(open).length - piece.split(close).length),
    );
  }
}

function unbalanced(quote: string | undefined, span: Span | undefined): FettleError {
  const problem = {
    code: 'unbalanced-arguments',
    summary: `cannot split the arguments: ${quote ? `a ${quote} quote` : 'a Jinja block'} is not closed`,
    span,
    hint: 'close it, or write the arguments as a YAML mapping (a command goes under "cmd:"), which is not split',
  };
  return new FettleError(problem, ExitCode.parseError);
}
