import { numeric, typeName, Undefined } from 'fettle/internal';
import {
  anyValue,
  type CallContext,
  defineFilter,
  FettleError,
  isTruthy,
  optional,
  str,
  type Value,
} from 'fettle/plugin';

/** Fewer words than options accept: `y` and `t` are false here. */
const TRUE_WORDS = ['yes', 'on', 'true', '1'];
const FALSE_WORDS = ['no', 'off', 'false', '0'];

function toBool(value: Value, _args: unknown, context: CallContext): boolean {
  if (typeof value === 'boolean') return value;
  const word = str(value).toLowerCase();
  if (TRUE_WORDS.includes(word)) return true;
  if (FALSE_WORDS.includes(word)) return false;
  const result = numeric(value) === 1;
  context.warn(
    'bool-coercion',
    `the bool filter took a ${typeName(value)} that is neither true nor false as ${result}`,
    'deprecation',
  );
  return result;
}

export default {
  bool: defineFilter({ doc: 'True for yes, on, true and 1; otherwise false.', run: toBool }),

  ternary: defineFilter({
    doc: 'One of two values, by whether the input is true; a third for none.',
    acceptsUndefined: true,
    parameters: { true_val: anyValue, false_val: anyValue, none_val: optional(anyValue) },
    run(value, { true_val, false_val, none_val }) {
      if (value === null && none_val !== undefined) return none_val;
      return isTruthy(value) ? true_val : false_val;
    },
  }),

  mandatory: defineFilter({
    doc: 'Fails when the input is undefined.',
    acceptsUndefined: true,
    parameters: { msg: optional(str) },
    run(value, { msg }) {
      if (!(value instanceof Undefined)) return value;
      const { summary, hint } = value.problem;
      throw new FettleError({ code: 'mandatory-variable', summary: msg ?? `Mandatory variable: ${summary}`, hint });
    },
  }),

  type_debug: defineFilter({
    doc: "The name of the input's Python type.",
    acceptsUndefined: true,
    run: (value) => (value instanceof Undefined ? 'UndefinedMarker' : typeName(value)),
  }),
};
