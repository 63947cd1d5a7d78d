import { memoize, tryParseJson, Walk } from 'fettle/internal';
import { defineFilter, expectString, type List, messageOf, parseJson, type Value, valueError } from 'fettle/plugin';
import jmespath from 'jmespath';
import { evaluate, type Node } from './evaluate.ts';

declare module 'jmespath' {
  export function compile(query: string): Node;
}

/** A quoted name, a raw string or a literal. */
const QUOTED = /"(?:\\.|[^"\\])*"|'((?:\\.|[^'\\])*)'|`((?:\\.|[^`\\])*)`/gs;

/** What is not JSON between backquotes is text. */
function readLiteral(written: string): Value {
  const text = written.replaceAll('\\`', '`');
  const value = tryParseJson(text);
  return value === undefined ? parseJson(`"${text.trimStart()}"`) : value;
}

/** The library misreads some literals (floats, large integers, a second escaped quote), so it sees only their numbers. */
function compile(query: string): Node {
  const literals: List = [];
  const numbered = query.replace(QUOTED, (name, raw?: string, json?: string) => {
    const literal = json === undefined ? raw?.replaceAll("\\'", "'") : readLiteral(json);
    return literal === undefined ? name : `\`${literals.push(literal) - 1}\``;
  });
  const tree = JSON.stringify(jmespath.compile(numbered), refuseGap);
  return JSON.parse(tree, (_, node) => (node?.type === 'Literal' ? { ...node, value: literals[node.value] } : node));
}

/** Where a query breaks off after a dot, the library leaves a gap in the tree instead of failing. */
function refuseGap(_key: string, node: unknown): unknown {
  if (node === undefined) throw new Error('a name must follow a dot');
  return node;
}

const parse = memoize((query: string): Node => {
  try {
    return compile(query);
  } catch (error) {
    const hint = "in a query, write text as 'text', and numbers, true and false between backquotes";
    throw valueError(`invalid JMESPath query "${query}": ${messageOf(error)}`, hint);
  }
});

export default defineFilter({
  doc: 'Selects data with a JMESPath query.',
  parameters: { expr: expectString },
  run: (data, { expr }) => evaluate(parse(expr), data, new Walk()),
});
