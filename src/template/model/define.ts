import type { Value } from '../../values/value.ts';
import type { CallContext, FilterPlugin, TemplateFunction, TestPlugin } from './contracts.ts';
import { type Bound, binderOf, type Convert, type Signature } from './parameters.ts';

export interface FunctionDefinition<Input, S extends Signature, Result extends Value>
  extends Omit<TemplateFunction<Result>, 'call'> {
  /** Checks or converts the value on the left of the `|` or `is`. Without it, any value is passed on. */
  readonly input?: Convert<Input>;
  readonly parameters?: S;
  /** Must not change its input or arguments, which hosts share. `fromPlain` makes a result from JavaScript data. */
  run(input: Input, args: Bound<S>, context: CallContext): Result;
}

function defineFunction<Input, S extends Signature, Result extends Value>(
  definition: FunctionDefinition<Input, S, Result>,
): TemplateFunction<Result> {
  const { input = (value) => value as Input, parameters = {} as S, run, acceptsUndefined, volatile, doc } = definition;
  const bind = binderOf(parameters);
  return {
    acceptsUndefined,
    volatile,
    doc,
    call: (value, args, keywords, context) => run(input(value), bind(args, keywords), context),
  };
}

/**
 * Makes a filter, for `value | name`.
 * @example
 * defineFilter({
 *   input: str,
 *   parameters: { width: expectInt, fill: optional(expectString, ' ') },
 *   run: (text, { width, fill }) => text.padEnd(width, fill),
 * });
 */
export const defineFilter: <Input = Value, S extends Signature = Record<never, never>>(
  definition: FunctionDefinition<Input, S, Value>,
) => FilterPlugin = defineFunction;

/** Makes a test, for `value is name`. It is defined as a filter is, and gives a boolean. */
export const defineTest: <Input = Value, S extends Signature = Record<never, never>>(
  definition: FunctionDefinition<Input, S, boolean>,
) => TestPlugin = defineFunction;
