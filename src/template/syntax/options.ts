import { FettleError, type Span } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { parsePythonLiteral } from '../../formats/literal.ts';
import { memoize } from '../../helpers/memoize.ts';
import type { RenderFileOptions } from '../model/contracts.ts';

export interface Syntax extends Required<Omit<RenderFileOptions, 'searchPath' | 'result'>> {
  readonly lineStatementPrefix: string;
  readonly lineCommentPrefix: string;
  readonly keepTrailingNewline: boolean;
  /** Ansible's quirk: in a playbook's `{{ }}`, but not in a file's, a backslash in a string is only a backslash. */
  readonly literalBackslashes: boolean;
  readonly inherited?: boolean;
}

export const FILE_SYNTAX: Syntax = {
  blockStart: '{%',
  blockEnd: '%}',
  variableStart: '{{',
  variableEnd: '}}',
  commentStart: '{#',
  commentEnd: '#}',
  lineStatementPrefix: '',
  lineCommentPrefix: '',
  trimBlocks: true,
  lstripBlocks: false,
  newlineSequence: '\n',
  keepTrailingNewline: false,
  literalBackslashes: false,
};

export const INLINE_SYNTAX: Syntax = { ...FILE_SYNTAX, literalBackslashes: true };

const syntaxByOptions = memoize((options: string): Syntax => ({ ...FILE_SYNTAX, ...JSON.parse(options) }));

/** Equal options give the same object, under which a file's program is kept. */
export function fileSyntax(options: RenderFileOptions): Syntax {
  return syntaxByOptions(JSON.stringify({ ...options, searchPath: undefined, result: undefined }));
}

/** The syntax of the files that a template brings in. */
export const inheritedSyntax = memoize(
  (syntax: Syntax): Syntax => ({ ...syntax, literalBackslashes: false, inherited: true }),
);

const HEADER = '#jinja2:';

export function hasTags(text: string, { blockStart, variableStart, commentStart }: Syntax): boolean {
  return (
    text.includes(variableStart) || text.includes(blockStart) || text.includes(commentStart) || text.startsWith(HEADER)
  );
}

const HEADER_KEYS = new Map<string, keyof Syntax>([
  ['block_start_string', 'blockStart'],
  ['block_end_string', 'blockEnd'],
  ['variable_start_string', 'variableStart'],
  ['variable_end_string', 'variableEnd'],
  ['comment_start_string', 'commentStart'],
  ['comment_end_string', 'commentEnd'],
  ['line_statement_prefix', 'lineStatementPrefix'],
  ['line_comment_prefix', 'lineCommentPrefix'],
  ['trim_blocks', 'trimBlocks'],
  ['lstrip_blocks', 'lstripBlocks'],
  ['newline_sequence', 'newlineSequence'],
  ['keep_trailing_newline', 'keepTrailingNewline'],
]);

/** A mistake at an offset of a template's source. Whoever knows where the source lies turns it into a FettleError. */
export class SyntaxProblem extends Error {
  constructor(
    summary: string,
    readonly offset: number,
    readonly hint?: string,
  ) {
    super(summary);
  }

  toError(span: Span): FettleError {
    const summary = `template syntax error: ${this.message}`;
    return new FettleError({ code: 'template-syntax', summary, span, hint: this.hint });
  }
}

/** Applies a `#jinja2:` first line, if there is one. `start` is where the template proper begins. */
export function readHeader(source: string, base: Syntax): { syntax: Syntax; start: number } {
  if (!source.startsWith(HEADER)) return { syntax: base, start: 0 };
  const end = source.indexOf('\n');
  if (end < 0) throw new SyntaxProblem('the #jinja2: line must end with a newline', 0);
  const overrides = source.slice(HEADER.length, end).split(',').map(readOverride);
  return { syntax: { ...base, ...Object.fromEntries(overrides) }, start: end + 1 };
}

function readOverride(pair: string): [keyof Syntax, string | boolean] {
  const [, name = pair.trim(), text = ''] = /^\s*(\w+)\s*:(.*)$/s.exec(pair) ?? [];
  const key = HEADER_KEYS.get(name);
  if (!key) throw new SyntaxProblem(`#jinja2: has no setting '${name}'`, 0, didYouMean(name, HEADER_KEYS.keys()));
  const value = parsePythonLiteral(text.trim());
  if (typeof FILE_SYNTAX[key] === 'boolean') {
    if (typeof value === 'boolean') return [key, value];
    // Before 2.19 any value was taken by its truth, and roles in the wild write "true" in quotes.
    if (value !== undefined) return [key, Boolean(value)];
    throw new SyntaxProblem(`the #jinja2: setting '${name}' must be True or False`, 0);
  }
  if (typeof value === 'string') return [key, value];
  if (value === null && name.endsWith('_prefix')) return [key, ''];
  throw new SyntaxProblem(`the #jinja2: setting '${name}' must be a quoted string`, 0);
}

export function checkSyntaxOptions(syntax: Syntax): void {
  const starts = new Set([syntax.blockStart, syntax.variableStart, syntax.commentStart]);
  if (starts.size < 3) throw new SyntaxProblem('the block, variable and comment start strings must differ', 0);
  if ([...starts, syntax.blockEnd, syntax.variableEnd, syntax.commentEnd].includes('')) {
    throw new SyntaxProblem('a start or end string cannot be empty', 0);
  }
  if (!['\n', '\r', '\r\n'].includes(syntax.newlineSequence)) {
    throw new SyntaxProblem('newline_sequence must be \\n, \\r or \\r\\n', 0);
  }
}
