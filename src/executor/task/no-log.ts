// Under no_log, any of a task's arguments and output may be a secret, and messages quote both. So a failure is told in
// fixed words, with nothing of the task but names that its author wrote out.

import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { Template } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isList, type Value } from '../../values/value.ts';

/** Their messages come from the connection or the module's description, and quote no argument's value. */
const QUOTES_NO_VALUE = [
  ...['missing-option', 'option-rule', 'free-form', 'not-async', 'too-much-output', 'variable-cycle'],
  ...['become-password-missing', 'become-password-wrong', 'not-in-plan'],
];

const REASONS_BY_CODE: Readonly<Record<string, string>> = {
  'undefined-variable': 'a variable, or a key of one, is undefined',
  'template-syntax': 'a template has a syntax error',
  'unknown-option': 'an option is not known',
  'invalid-option': 'an option has a value of the wrong type',
  'invalid-choice': 'an option has a value that is not among its choices',
  'unbalanced-quotes': 'a quote is not closed',
  'file-not-found': 'a file was not found on the controller',
  'become-failed': 'become failed',
};

/** What systems and servers say. It is repeated from here, never from the message in which it was found. */
const USUAL_REASONS = [
  ...['No such file or directory', 'command not found', 'Permission denied', 'Operation not permitted'],
  ...['Read-only file system', 'No space left on device', 'Is a directory', 'Not a directory'],
  ...['Connection refused', 'Connection reset', 'Could not resolve host', 'Name or service not known', 'Timed out'],
  ...[
    'Access denied',
    'Authentication failed',
    'Unauthorized',
    'Forbidden',
    'Unable to change directory',
    'not found',
    'does not exist',
  ],
];

/** Options that start with a program or a path, in whichever module has them. */
const NAMING_OPTIONS = ['_raw_params', 'cmd', 'argv', 'executable', 'chdir', 'src', 'dest', 'path', 'file'];
const BETWEEN_WORDS = /[\s:'"`,]+/;
const LEADING_NAME = /(?<=^|\s(?:\||&&) )[\w./~+-]+(?=\s|$)/g;

/** The error of a task with no_log. `written` holds its arguments before they were rendered. */
export function withoutValues(error: Diagnostic, result: Dict, written: Dict | undefined): Diagnostic {
  const { severity, code } = error;
  // The task's line may have a secret written in it.
  const span = error.span && { ...error.span, file: { ...error.span.file, secret: true } };
  if (QUOTES_NO_VALUE.includes(code) || result.get('unreachable') === true) return { ...error, span };
  const said = [error.summary, error.hint, result.get('stderr')].filter((text) => typeof text === 'string').join('\n');
  const isReadable = error.span?.file.secret !== true;
  const names = isReadable ? [...namesIn(written), ...undefinedName(error)] : [];
  const reasons = [describe(code, said, names), exitCode(result)].filter(Boolean).join('; ');
  const summary = reasons
    ? `the task failed, and no_log hides all but this: ${reasons}`
    : 'the task failed; no_log hides why';
  return { severity, code, summary, span };
}

function describe(code: string, said: string, names: readonly string[]): string | undefined {
  const named = (reason: string, words: string[]) => {
    const name = words.findLast((word) => names.includes(word));
    return name === undefined ? reason : `${reason} (${name})`;
  };
  const ofCode = REASONS_BY_CODE[code];
  if (ofCode) return named(ofCode, said.split('\n', 1)[0]?.split(BETWEEN_WORDS) ?? []);
  for (const reason of USUAL_REASONS) {
    // Programs put what it is about just before the reason, and Python just after it.
    const [found, before = '', after = ''] =
      new RegExp(`(?:(?<!\\S)(\\S{1,4096}) )?${reason}(: \\S+)?`, 'i').exec(said) ?? [];
    if (found) return named(reason, `${before} ${after}`.split(BETWEEN_WORDS));
  }
  return undefined;
}

function exitCode(result: Dict): string | undefined {
  const rc = result.get('rc');
  return typeof rc === 'number' && rc !== 0 ? `exit code ${rc}` : undefined;
}

function namesIn(written: Dict | undefined): string[] {
  return NAMING_OPTIONS.flatMap((option) => {
    const given = written?.get(option) ?? null;
    const first: Value = isList(given) ? (given[0] ?? null) : given;
    if (first instanceof Template) return first.source.replace(/\{[{%].*?[}%]\}/gs, '{}').match(LEADING_NAME) ?? [];
    return first === null ? [] : (str(first).match(LEADING_NAME) ?? []);
  });
}

/** The names in the expression that the error points at. */
function undefinedName({ code, span }: Diagnostic): string[] {
  if (code !== 'undefined-variable' || !span) return [];
  return (
    span.file.text
      .slice(span.start, span.end ?? span.start)
      .replace(/(["']).*?\1/g, '')
      .match(/[A-Za-z_]\w*/g) ?? []
  );
}
