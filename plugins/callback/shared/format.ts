import { jsonDocument, type Settings } from 'fettle/internal';
import { type Dict, dumpJson, type Outcome, type Value } from 'fettle/plugin';

/** Ansible gives callbacks the status apart from the result, and shows warnings by themselves. */
const NEVER_SHOWN = ['failed', 'skipped', 'warnings', 'deprecations', 'exception'];
const SHOWN_FROM_VVV = ['invocation', 'diff'];
const HIDDEN_FOR_DEBUG = [
  'changed',
  'skip_reason',
  'invocation',
  'ansible_loop_var',
  'ansible_index_var',
  'ansible_loop',
];

export function without(result: Dict, keys: readonly Value[]): Dict {
  if (!keys.some((key) => result.has(key))) return result;
  const kept = new Map(result);
  for (const key of keys) kept.delete(key);
  return kept;
}

/** The fields of a result that are worth showing at this verbosity. */
export function shownFields(result: Dict, verbosity: number): Dict {
  const shown = without(result, NEVER_SHOWN);
  return verbosity < 3 ? without(shown, SHOWN_FROM_VVV) : shown;
}

/** A `debug` task shows only its message, or else its variable. */
export function trimDebug({ task, result }: Pick<Outcome, 'task' | 'result'>): Dict {
  if (task.gives !== 'message') return result;
  const message = result.get('msg');
  return message === undefined ? without(result, HIDDEN_FOR_DEBUG) : new Map([['msg', message]]);
}

export interface ResultFormat {
  /** The text after "=> ". `spread` asks for one field a line. */
  result(result: Dict, spread: boolean): string;
  /** One side of a diff. */
  document(value: Dict): string;
}

export const toJson = (value: Value, indent?: number): string =>
  dumpJson(value, { indent, sortKeys: true, ensureAscii: false, lenient: true });

export function jsonFormat(settings: Settings): ResultFormat {
  return {
    result(result, spread) {
      const { verbosity, callbackFormatPretty, callbackResultIndentation } = settings;
      const indented = callbackFormatPretty ?? (spread || verbosity > 2);
      return toJson(shownFields(result, verbosity), indented ? callbackResultIndentation : undefined);
    },
    document: jsonDocument,
  };
}
