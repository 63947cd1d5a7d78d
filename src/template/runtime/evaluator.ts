import type { Value } from '../../values/value.ts';
import type { Templar, TemplateEnvironment } from '../model/contracts.ts';

/** What a running template needs of the templar that started it. */
export interface Evaluator extends Templar {
  readonly environment: TemplateEnvironment;
  /** A defined value as a template sees it: lists and dicts render their items as they are read. */
  resolve(value: Value): Value;
  /** The same, for the whole value of a variable that a template names. */
  resolveVariable(value: Value): Value;
  /** A password variable is kept out of the output from when it is read, even if no connection needs it. */
  noteVariable<Read extends Value | undefined>(name: Value, value: Read): Read;
}
