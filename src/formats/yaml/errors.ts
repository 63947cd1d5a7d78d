import { ExitCode, FettleError, type SourceFile, type Span } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';

export const QUOTE_TEMPLATE_HINT = 'quote a value that starts with {{, as in "{{ name }}"';

const LONGEST_LINE_READ = 500;

type Mistake = readonly [line: RegExp, summary: string, hint: string];

const NOT_A_KEY: readonly Mistake[] = [
  [/^[ -]*\u00a0|:\u00a0/, 'a no-break space is used as a space', 'replace it with an ordinary space'],
  [/^(?:<{7}|={7}|>{7})(?: |$)/, 'a merge conflict is not resolved', 'resolve it and remove its markers'],
  [/^ *[\w.-]+:[^\s/](?!.*: )/, 'a colon is not followed by a space', 'write "key: value"'],
];

/** Common mistakes, by what the line looks like. The first that matches explains the error. */
const MISTAKES: readonly Mistake[] = [
  [/^[ -]*\t/, 'a tab is used for indentation', 'indent with spaces only'],
  [/^[ -]*(?:[^'"#{]*: +)?\{[{%]/, 'a template is not quoted', QUOTE_TEMPLATE_HINT],
  [
    /^[ -]*(?:[^'"#:]*: +)?(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'(?!')) *[^\s:#,\]}]/,
    'text follows a closing quote',
    'a value that starts with a quote must end with it: put the whole value in the other kind of quotes',
  ],
  [
    /^[ -]*[^'"#:{[]+: +[^\s'"#{[|>&!][^#]*:(?: |$)/,
    'a value that is not quoted contains a colon and a space',
    'quote the whole value',
  ],
  [/^[ -]*(?:[^'"#:]*: +)?[@`%]/, 'a value starts with a character that YAML reserves', 'quote the whole value'],
];

const HINTS: readonly [reason: RegExp, hint: string][] = [
  [/escape sequence|hexadecimal/, 'in double quotes a backslash must be doubled; in single quotes it is ordinary'],
  [/quoted scalar/, 'a quote that opens above is not closed'],
  [/flow collection/, 'a [ or { that opens above is not closed, or lacks a comma'],
  [/non-printable/, 'save the file as UTF-8, and remove any control character'],
  [/null byte/, 'save the file as UTF-8; it may be UTF-16'],
  [
    /indentation|separator is expected|multiline key/,
    'check the indentation and the colons of this line and the one above',
  ],
];

export function yamlError(summary: string, span: Span, hint?: string, code = 'invalid-yaml'): FettleError {
  return new FettleError({ code, summary, span, hint }, ExitCode.parseError);
}

export const tooDeep = (span: Span): FettleError =>
  yamlError(`the data is nested more than ${MAX_NESTING} deep`, span, undefined, 'yaml-too-deep');

/** Says what the parser refused in the words of someone who wrote the file. */
export function syntaxError(file: SourceFile, position: number, reason: string): FettleError {
  const span = { file, start: position };
  if (reason.includes('maxDepth')) return tooDeep(span);
  const mistake = /escape|null byte|printable/.test(reason) ? undefined : mistakeNear(file, position);
  if (mistake) return mistake;
  const hint = HINTS.find(([pattern]) => pattern.test(reason))?.[1];
  // Some reasons end by quoting the file.
  return yamlError(`invalid YAML: ${file.secret ? reason.replace(/: .*|".*/s, '') : reason}`, span, hint);
}

/** A line that is not a key reads as text, so the parser often stops only at the next one. */
function mistakeNear(file: SourceFile, position: number): FettleError | undefined {
  const startOfLine = (at: number) => (at > 0 ? file.text.lastIndexOf('\n', at - 1) + 1 : 0);
  const lineAt = (start: number) => file.text.slice(start, start + LONGEST_LINE_READ).split(/[\r\n]/, 1)[0] ?? '';
  const start = startOfLine(position);
  const above = startOfLine(start - 1);
  const here = [...MISTAKES, ...NOT_A_KEY].find(([looks]) => looks.test(lineAt(start)));
  const [, summary, hint] = here ?? NOT_A_KEY.find(([looks]) => looks.test(lineAt(above))) ?? [];
  return summary ? yamlError(`invalid YAML: ${summary}`, { file, start: here ? position : above }, hint) : undefined;
}
