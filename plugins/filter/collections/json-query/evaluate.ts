import { compare, sliceOf, type Walk } from 'fettle/internal';
import { type Dict, equals, isDict, isList, isTruthy, type List, type Value } from 'fettle/plugin';
import { callFunction, jsonType } from './functions.ts';

/** The tree that the jmespath library parses a query into. */
export type Node =
  | { type: 'Identity' | 'Current' }
  | { type: 'Literal'; value: Value }
  | { type: 'Field'; name: string }
  | { type: 'Index'; value: number }
  | { type: 'Slice'; children: [Value, Value, Value] }
  | { type: 'Flatten' | 'NotExpression' | 'ExpressionReference'; children: [Node] }
  | { type: 'Subexpression' | 'IndexExpression' | 'Pipe'; children: [Node, Node] }
  | { type: 'OrExpression' | 'AndExpression'; children: [Node, Node] }
  | { type: 'Projection' | 'ValueProjection' | 'FilterProjection'; children: [Node, Node, Node?] }
  | { type: 'Comparator'; name: 'EQ' | 'NE' | 'LT' | 'LTE' | 'GT' | 'GTE'; children: [Node, Node] }
  | { type: 'MultiSelectList'; children: Node[] }
  | { type: 'MultiSelectHash'; children: { name: string; value: Node }[] }
  | { type: 'Function'; name: string; children: Node[] };

/** Unlike in Python, 0 is true. */
const isTrue = (value: Value) => jsonType(value) === 'number' || isTruthy(value);

/** The library's own evaluator is not used: it would lose floats and key order, and read the whole of `hostvars`. */
export function evaluate(node: Node, value: Value, walk: Walk): Value {
  switch (node.type) {
    case 'Identity':
    case 'Current':
      return value;
    case 'Literal':
      return node.value;
    case 'Field':
      return isDict(value) ? (value.get(node.name) ?? null) : null;
    case 'Index':
      return isList(value) ? (value.at(node.value) ?? null) : null;
    case 'Slice':
      return isList(value) ? sliceOf(value, ...node.children) : null;
    case 'Flatten': {
      const items = evaluate(node.children[0], value, walk);
      if (!isList(items)) return null;
      walk.visit(items.reduce<number>((count, item) => count + (isList(item) ? item.length : 1), 0));
      return items.flat();
    }
    case 'NotExpression':
      return !isTrue(evaluate(node.children[0], value, walk));
    case 'ExpressionReference':
      return null; // it means something only as a function's argument
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(node.children[1], evaluate(node.children[0], value, walk), walk);
    case 'OrExpression':
    case 'AndExpression': {
      const left = evaluate(node.children[0], value, walk);
      return isTrue(left) === (node.type === 'OrExpression') ? left : evaluate(node.children[1], value, walk);
    }
    case 'Projection':
    case 'ValueProjection':
    case 'FilterProjection':
      return project(node.type === 'ValueProjection', node.children, value, walk);
    case 'Comparator':
      return compareBy(node.name, evaluate(node.children[0], value, walk), evaluate(node.children[1], value, walk));
    case 'MultiSelectList':
      return value === null ? null : node.children.map((child) => evaluate(child, value, walk));
    case 'MultiSelectHash':
      return value === null ? null : selectDict(node.children, value, walk);
    case 'Function':
      return callFunction(
        node.name,
        node.children.map((child) => argument(child, value, walk)),
      );
  }
}

function argument(node: Node, value: Value, walk: Walk) {
  return node.type === 'ExpressionReference'
    ? (item: Value) => evaluate(node.children[0], item, walk)
    : evaluate(node, value, walk);
}

function selectDict(pairs: readonly { name: string; value: Node }[], source: Value, walk: Walk): Dict {
  return new Map(pairs.map(({ name, value }) => [name, evaluate(value, source, walk)]));
}

function project(
  overValues: boolean,
  [source, each, condition]: [Node, Node, Node?],
  value: Value,
  walk: Walk,
): List | null {
  const base = evaluate(source, value, walk);
  const items = overValues ? isDict(base) && [...base.values()] : isList(base) && base;
  if (!items) return null;
  walk.visit(items.length);
  const chosen = condition ? items.filter((item) => isTrue(evaluate(condition, item, walk))) : items;
  return chosen.map((item) => evaluate(each, item, walk)).filter((result) => result !== null);
}

/** Python's library orders strings too, though the specification orders only numbers. */
function compareBy(operator: string, a: Value, b: Value): boolean | null {
  if (operator === 'EQ' || operator === 'NE') {
    return (jsonType(a) === jsonType(b) && equals(a, b)) === (operator === 'EQ');
  }
  if (![a, b].every((side) => ['number', 'string'].includes(jsonType(side)))) return null;
  const order = compare(a, b);
  return order === 0 ? operator.endsWith('E') : order < 0 === operator.startsWith('L');
}
