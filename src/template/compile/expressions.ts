import { compare, contains, dictKey, equals, isTruthy } from '../../values/compare.ts';
import { add, applySign, joinText, type Operator, operate } from '../../values/math/arithmetic.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, tuple, typeName, type Value } from '../../values/value.ts';
import { CHANGING_METHODS, DICT_METHODS } from '../methods/containers.ts';
import { BLANK, Undefined } from '../model/undefined.ts';
import { describeMissing, findAttribute, findItem, sliceOf } from '../objects/access.ts';
import { CallSite } from '../runtime/call-site.ts';
import { type Extent, located, spanOf } from '../runtime/errors.ts';
import type { Evaluate, Frame } from '../runtime/frame.ts';
import type { Attribute, Comparator, Comparison, Expr, Slice, Whole } from '../syntax/nodes.ts';
import { compileApplication, compileCall } from './calls.ts';
import type { Compiler } from './compiler.ts';
import { compileMacro } from './macros.ts';
import { compileName } from './names.ts';
import { compileCapture } from './statements.ts';

export function compileExpression(node: Expr, compiler: Compiler): Evaluate {
  const compile = (child: Expr) => compileExpression(child, compiler);
  switch (node.typename) {
    case 'Whole':
      return locating(compile(node.value), node);
    case 'Literal':
    case 'TemplateData': {
      const { value } = node;
      // It may name a method, as in `list['append']`.
      if (typeof value === 'string' && CHANGING_METHODS.has(value)) compiler.findings.changesValues = true;
      return () => value;
    }
    case 'Symbol':
      return compileName(node, compiler.layout);
    case 'Array':
      return listOf(node.children.map(compile));
    case 'Tuple':
      return unary(listOf(node.children.map(compile)), tuple);
    case 'Dict':
      return dictOf(node.children.map(({ key, value }) => [compile(key), compile(value)]));
    case 'Attribute':
      return compileAttribute(node, compiler);
    case 'Item':
      return item(compile(node.target), compile(node.key), node);
    case 'Slice':
      return compileSlice(node, compiler);
    case 'InlineIf':
      return choice(compile(node.cond), compile(node.body), node.else_ ? compile(node.else_) : () => BLANK);
    case 'And':
    case 'Or':
      return shortCircuit(compile(node.left), compile(node.right), node.typename === 'Or');
    case 'Not':
      return unary(compile(node.target), (value) => !isTruthy(value));
    case 'Neg':
    case 'Pos':
      return unary(compile(node.target), (value) => applySign(node.typename === 'Neg' ? '-' : '+', value));
    case 'Pow':
      return arithmetic('**', compile(node.left), compile(node.right));
    case 'Binary':
      return arithmetic(node.operator, compile(node.left), compile(node.right));
    case 'Compare':
      return compileComparison(node, compiler);
    case 'FunCall':
      return compileCall(node, compiler);
    case 'Filter':
    case 'Test':
      return compileApplication(node, compiler);
    case 'Capture':
      return compileCapture(node.body, compiler);
    case 'Caller':
      return compileMacro('caller', node, compiler);
  }
}

function locating(evaluate: Evaluate, node: Whole): Evaluate {
  return (frame) => {
    try {
      return evaluate(frame);
    } catch (error) {
      throw located(error, frame.run.origin, node);
    }
  };
}

export function listOf(items: readonly Evaluate[]): (frame: Frame) => Value[] {
  return (frame) => items.map((evaluate) => evaluate(frame));
}

export function dictOf(entries: readonly (readonly [Evaluate, Evaluate])[]): Evaluate {
  return (frame) => {
    const dict: Dict = new Map();
    for (const [evaluateKey, evaluateValue] of entries) {
      const key = evaluateKey(frame);
      dict.set(key instanceof Undefined ? key.fail() : dictKey(dict, key), evaluateValue(frame));
    }
    return dict;
  };
}

function unary<Operand>(operand: (frame: Frame) => Operand, apply: (value: Operand) => Value): Evaluate {
  return (frame) => apply(operand(frame));
}

export function choice(test: Evaluate, then: Evaluate, otherwise: Evaluate): Evaluate {
  return (frame) => (isTruthy(test(frame)) ? then(frame) : otherwise(frame));
}

function shortCircuit(left: Evaluate, right: Evaluate, stopsAt: boolean): Evaluate {
  return (frame) => {
    const value = left(frame);
    return isTruthy(value) === stopsAt ? value : right(frame);
  };
}

function arithmetic(operator: Operator | '~', left: Evaluate, right: Evaluate): Evaluate {
  if (operator === '~') return (frame) => joinText(str(left(frame)), str(right(frame)));
  if (operator !== '+') return (frame) => operate(operator, left(frame), right(frame));
  return (frame) => add(left(frame), right(frame));
}

const COMPARISONS: Readonly<Record<Comparator, (a: Value, b: Value) => boolean>> = {
  '==': equals,
  '!=': (a, b) => !equals(a, b),
  '<': (a, b) => compare(a, b, '<') < 0,
  '<=': (a, b) => compare(a, b, '<=') <= 0,
  '>': (a, b) => compare(a, b, '>') > 0,
  '>=': (a, b) => compare(a, b, '>=') >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
};

function compileComparison(node: Comparison, compiler: Compiler): Evaluate {
  const first = compileExpression(node.first, compiler);
  const links = node.rest.map(({ operator, operand }) => ({
    holds: COMPARISONS[operator],
    operand: compileExpression(operand, compiler),
  }));
  return (frame) => {
    let left = first(frame);
    for (const { holds, operand } of links) {
      const right = operand(frame);
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

export function missing(frame: Frame, target: Value, key: Value, extent: Extent): Undefined {
  return new Undefined(() => ({ ...describeMissing(target, key), span: spanOf(frame.run.origin, extent) }));
}

function compileAttribute({ target: targetNode, name, colno }: Attribute, compiler: Compiler): Evaluate {
  if (name === '__name__' && targetNode.typename === 'Attribute' && targetNode.name === '__class__') {
    return compileClassName(targetNode, compiler);
  }
  if (CHANGING_METHODS.has(name)) compiler.findings.changesValues = true;
  const evaluateTarget = compileExpression(targetNode, compiler);
  const isKey = !DICT_METHODS.has(name);
  const extent = { colno, end: colno + name.length };
  return (frame) => {
    const target = evaluateTarget(frame);
    const value = isKey && isDict(target) ? target.get(name) : findAttribute(target, name);
    return value === undefined ? missing(frame, target, name, extent) : value;
  };
}

/** `value.__class__.__name__`, by which older roles tell types apart. */
function compileClassName({ target, colno }: Attribute, compiler: Compiler): Evaluate {
  const evaluate = compileExpression(target, compiler);
  return (frame) => {
    const summary = '__class__ is gone from current Ansible: write `| type_debug`';
    new CallSite(frame.run.render.engine, frame.run.origin, { colno }).warn('class-name', summary);
    const value = evaluate(frame);
    return value instanceof Undefined ? value : typeName(value);
  };
}

function item(evaluateTarget: Evaluate, evaluateKey: Evaluate, extent: Extent): Evaluate {
  return (frame) => {
    const target = evaluateTarget(frame);
    const key = evaluateKey(frame);
    const value = findItem(target, key);
    return value === undefined ? missing(frame, target, key, extent) : value;
  };
}

function compileSlice(node: Slice, compiler: Compiler): Evaluate {
  const compile = (part: Expr | undefined): Evaluate => (part ? compileExpression(part, compiler) : () => null);
  const [target, start, stop, step] = [
    compile(node.target),
    compile(node.start),
    compile(node.stop),
    compile(node.step),
  ];
  return (frame) => {
    const value = target(frame);
    return value instanceof Undefined ? value : sliceOf(value, start(frame), stop(frame), step(frame));
  };
}
