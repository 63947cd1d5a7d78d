import { ExitCode, FettleError, type Span } from '../diagnostics/diagnostic.ts';
import { positionsOf } from '../values/positions.ts';
import { repr } from '../values/repr.ts';
import type { Dict, Value } from '../values/value.ts';

const IDENTIFIER = /^[A-Za-z_]\w*$/;
const JINJA_WORDS = new Set(['true', 'false', 'none', 'True', 'False', 'None', 'not']);

export function checkVariableName(name: Value, span?: Span, exitCode: number = ExitCode.error): asserts name is string {
  if (typeof name === 'string' && IDENTIFIER.test(name) && !JINJA_WORDS.has(name)) return;
  throw new FettleError(
    {
      code: 'bad-variable-name',
      summary: `${repr(name)} cannot be the name of a variable`,
      span,
      hint: 'use letters, digits and underscores, and do not start with a digit',
    },
    exitCode,
  );
}

export function checkVariableNames(variables: Dict): void {
  for (const name of variables.keys()) checkVariableName(name, positionsOf(variables)?.keySpan(name));
}
