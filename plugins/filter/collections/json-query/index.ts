import { defineFilter, expectString, memoize, messageOf, valueError } from 'fettle/plugin';
import jmespath from 'jmespath';
import { evaluate, type Node } from './evaluate.ts';

declare module 'jmespath' {
  export function compile(query: string): Node;
}

const parse = memoize((query: string): Node => {
  try {
    return jmespath.compile(query);
  } catch (error) {
    const hint = "in a query, write text as 'text', and numbers, true and false between backquotes";
    throw valueError(`invalid JMESPath query "${query}": ${messageOf(error)}`, hint);
  }
});

export default defineFilter({
  doc: 'Selects data with a JMESPath query.',
  parameters: { expr: expectString },
  run: (data, { expr }) => evaluate(parse(expr), data),
});
