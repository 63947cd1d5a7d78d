import { defineFilter, expectString, memoize, messageOf, valueError } from 'fettle/plugin';
import jmespath from 'jmespath';
import { evaluate, type Node } from './evaluate.ts';

declare module 'jmespath' {
  export function compile(query: string): Node;
}

/** Where a query breaks off after a dot, the library leaves a gap in the tree instead of failing. */
function refuseGap(_key: string, node: unknown): unknown {
  if (node === undefined) throw new Error('a name must follow a dot');
  return node;
}

const parse = memoize((query: string): Node => {
  try {
    const tree = jmespath.compile(query);
    JSON.stringify(tree, refuseGap);
    return tree;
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
