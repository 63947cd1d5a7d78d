import { decodeEscapes } from '../../text/escapes.ts';
import { escapeRegExp, rstrip, WHITESPACE } from '../../text/strings.ts';
import { matchAt, scanCode } from './code-tokens.ts';
import type { Token } from './nodes.ts';
import { type Syntax, SyntaxProblem } from './options.ts';

type Tag = 'block' | 'variable' | 'line' | 'expression';

const SPACES = new RegExp(`[${WHITESPACE}]*`, 'y');
const NEWLINE = /\r\n?|\n/y;
const REST_OF_LINE = /[^\r\n]*/y;
const LINE_STATEMENT_END = /\s*(?:\n|$)/y;

function buildPatterns(syntax: Syntax) {
  const [blockStart, blockEnd] = [escapeRegExp(syntax.blockStart), escapeRegExp(syntax.blockEnd)];
  const openers = [
    { kind: 'comment', text: syntax.commentStart, before: '' },
    { kind: 'block', text: syntax.blockStart, before: '' },
    { kind: 'variable', text: syntax.variableStart, before: '' },
    { kind: 'line', text: syntax.lineStatementPrefix, before: '^[ \\t\\v]*' },
    { kind: 'lineComment', text: syntax.lineCommentPrefix, before: '(?:^|(?<=\\S))[^\\S\\r\\n]*' },
  ]
    .filter(({ text }) => text !== '')
    .sort((a, b) => b.text.length - a.text.length);
  const alternatives = openers.map(({ text, before }) => `(${before}${escapeRegExp(text)})`);
  return {
    kinds: openers.map(({ kind }) => kind),
    open: new RegExp(`(?:${alternatives.join('|')})([-+]?)`, 'gm'),
    raw: new RegExp(`\\s*raw\\s*(?:-${blockEnd}\\s*|${blockEnd})`, 'y'),
    endRaw: new RegExp(`${blockStart}([-+]?)\\s*endraw\\s*([-+]?)${blockEnd}`, 'g'),
    endComment: new RegExp(`([-+]?)${escapeRegExp(syntax.commentEnd)}`, 'g'),
    endBlock: new RegExp(`([-+]?)${blockEnd}`, 'y'),
    endVariable: new RegExp(`(-?)${escapeRegExp(syntax.variableEnd)}`, 'y'),
  };
}

const patternCache = new WeakMap<Syntax, ReturnType<typeof buildPatterns>>();

/** Jinja2's lexical rules, as a token stream for nunjucks' parser. Whitespace control is all done here. */
export class Lexer {
  /** nunjucks' parser measures these to look for a `-` in a delimiter, where this lexer never leaves one. */
  readonly tags = { VARIABLE_START: '', VARIABLE_END: '', COMMENT_START: '', COMMENT_END: '' };
  readonly #source: string;
  readonly #syntax: Syntax;
  readonly #patterns: ReturnType<typeof buildPatterns>;
  #index: number;
  #tag: Tag | undefined;
  #tagStart = 0;
  #brackets = 0;

  /** An `expression` is read as if it stood between `{{` and `}}`. */
  constructor(source: string, syntax: Syntax, start: number | 'expression') {
    this.#source = syntax.keepTrailingNewline ? source : source.replace(/(?:\r\n?|\n)$/, '');
    this.#syntax = syntax;
    this.#patterns = patternCache.get(syntax) ?? buildPatterns(syntax);
    patternCache.set(syntax, this.#patterns);
    this.#index = start === 'expression' ? 0 : start;
    this.#tag = start === 'expression' ? start : undefined;
  }

  nextToken(): Token | null {
    if (this.#tag) return this.#codeToken(this.#tag);
    while (this.#index < this.#source.length) {
      const token = this.#outsideToken();
      if (token) return token;
    }
    return null;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    return matchAt(pattern, this.#source, this.#index);
  }

  #skip(pattern: RegExp): boolean {
    const match = this.#match(pattern);
    if (match) this.#index = match.index + match[0].length;
    return match !== null;
  }

  /** Undefined when what came next leaves no token: a comment, or text that was all trimmed. */
  #outsideToken(): Token | undefined {
    const open = this.#match(this.#patterns.open);
    if (!open) return this.#text(this.#source.length, '+');
    const kind = this.#patterns.kinds.find((_, group) => open[group + 1] !== undefined);
    if (open.index > this.#index) return this.#text(open.index, open.at(-1) || (kind === 'variable' ? '+' : ''));
    this.#tagStart = open.index;
    this.#index += open[0].length;
    if (kind === 'lineComment') return void this.#skip(REST_OF_LINE);
    if (kind === 'comment') return void this.#skipComment();
    if (kind === 'block' && this.#skip(this.#patterns.raw)) return this.#rawText();
    this.#tag = kind === 'variable' || kind === 'line' ? kind : 'block';
    return token(kind === 'variable' ? 'variable-start' : 'block-start', '', open.index);
  }

  /** The text up to a tag that opens with `sign`: `-` strips all space before it, and `+` none. */
  #text(end: number, sign: string | undefined): Token | undefined {
    const start = this.#index;
    let text = this.#source.slice(start, end);
    this.#index = end;
    if (sign === '-') text = rstrip(text);
    else if (sign !== '+' && this.#syntax.lstripBlocks) text = this.#withoutIndent(text, start);
    return text === '' ? undefined : token('data', this.#withNewlines(text), start);
  }

  #withoutIndent(text: string, start: number): string {
    const line = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;
    const startsLine = line > 0 || start === 0 || '\r\n'.includes(this.#source.charAt(start - 1));
    return startsLine && rstrip(text.slice(line)) === '' ? text.slice(0, line) : text;
  }

  #withNewlines(text: string): string {
    return text.replace(/\r\n?|\n/g, this.#syntax.newlineSequence);
  }

  #skipComment(): void {
    const end = this.#match(this.#patterns.endComment);
    const hint = `to write ${this.#syntax.commentStart} itself, put it between {% raw %} and {% endraw %}`;
    if (!end) throw new SyntaxProblem('this comment is never closed', this.#tagStart, hint);
    this.#skipTagEnd(end, end[1], this.#syntax.trimBlocks);
  }

  #rawText(): Token | undefined {
    const end = this.#match(this.#patterns.endRaw);
    if (!end) throw new SyntaxProblem("this 'raw' has no 'endraw'", this.#tagStart);
    const text = this.#text(end.index, end[1]);
    this.#skipTagEnd(end, end[2], this.#syntax.trimBlocks);
    return text;
  }

  #skipTagEnd(end: RegExpExecArray, sign: string | undefined, trimsNewline: boolean): void {
    this.#index = end.index + end[0].length;
    if (sign === '-') this.#skip(SPACES);
    else if (sign !== '+' && trimsNewline) this.#skip(NEWLINE);
  }

  #codeToken(tag: Tag): Token {
    const end = this.#brackets > 0 ? undefined : this.#tagEnd(tag);
    if (end) return end;
    this.#skip(SPACES);
    const start = this.#index;
    if (start >= this.#source.length) {
      throw new SyntaxProblem(
        this.#brackets > 0 ? 'a bracket is never closed' : 'this tag is never closed',
        this.#tagStart,
      );
    }
    const { type, text } = scanCode(this.#source, start);
    this.#index += text.length;
    if (type.startsWith('left-')) this.#brackets++;
    if (type.startsWith('right-') && --this.#brackets < 0) throw new SyntaxProblem(`unexpected '${text}'`, start);
    if (type !== 'string') return token(type, text, start);
    const content = this.#withNewlines(text.slice(1, -1));
    const literal = tag === 'variable' && this.#syntax.literalBackslashes;
    // JavaScript has no table of the characters' names.
    if (!literal && /(?<!\\)(?:\\\\)*\\N\{/.test(content)) {
      throw new SyntaxProblem(
        '\\N{name} is not supported in a string',
        start,
        'write the character, or its \\u escape',
      );
    }
    return token(type, literal ? content : decodeEscapes(content), start);
  }

  #tagEnd(tag: Tag): Token | undefined {
    const start = this.#index;
    if (tag === 'line') {
      if (!this.#skip(LINE_STATEMENT_END)) return undefined;
    } else {
      this.#skip(SPACES);
      const end =
        tag === 'expression' ? null : this.#match(this.#patterns[tag === 'block' ? 'endBlock' : 'endVariable']);
      if (end) this.#skipTagEnd(end, end[1], tag === 'block' && this.#syntax.trimBlocks);
      else if (tag !== 'expression' || this.#index < this.#source.length) return undefined;
    }
    this.#tag = undefined;
    return token(tag === 'block' || tag === 'line' ? 'block-end' : 'variable-end', '', start);
  }
}

const token = (type: string, value: string, offset: number): Token => ({ type, value, lineno: 0, colno: offset });
