import { FettleError } from '../diagnostics/diagnostic.ts';
import { Undefined, UndefinedError } from '../template/model/undefined.ts';
import { str } from '../values/repr.ts';
import { type Dict, isList } from '../values/value.ts';

/** An exception that a Python plugin raised. */
export class PythonError extends FettleError {
  constructor(
    summary: string,
    hint: string | undefined,
    /** The names of its class and of that class's ancestors. */
    readonly families: readonly string[],
  ) {
    super({ code: 'python-plugin-failed', summary, hint });
  }
}

/** `failure` comes from fettle_failure.py. */
export function pluginFailure(failure: Dict, python: string): FettleError {
  const [summary = '', missing, place] = ['message', 'missing', 'place'].map((key) => str(failure.get(key) ?? ''));
  if (failure.get('undefined')) return new UndefinedError(new Undefined(summary));
  const advice =
    missing?.split('.')[0] === 'ansible' ? 'ansible-core, or another version of it,' : `${missing} for ${python}`;
  const hint = missing ? `install ${advice} on the controller` : place ? `at ${place}` : undefined;
  const families = failure.get('families');
  return new PythonError(summary, hint, isList(families) ? families.map(str) : []);
}
