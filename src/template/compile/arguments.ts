import { sourceText, Template } from '../../values/deferred.ts';
import { expectDict, expectString, toList } from '../../values/expect.ts';
import type { Keywords, List, Value } from '../../values/value.ts';
import { argumentError, NO_KEYWORDS } from '../model/parameters.ts';
import { BLANK } from '../model/undefined.ts';
import { spanOf } from '../runtime/errors.ts';
import type { Evaluate, Frame } from '../runtime/frame.ts';
import type { Argument, Expr } from '../syntax/nodes.ts';
import type { Compiler } from './compiler.ts';
import { choice, compileExpression, dictOf, listOf } from './expressions.ts';

export interface Arguments {
  positional(frame: Frame): List;
  keywords(frame: Frame): Keywords;
}

type Compile = (node: Expr, compiler: Compiler) => Evaluate;

export function compileArguments(
  nodes: readonly Argument[],
  compiler: Compiler,
  compile: Compile = compileExpression,
): Arguments {
  const positional: { spreads: boolean; evaluate: Evaluate }[] = [];
  const named: { name?: string; evaluate: Evaluate }[] = [];
  for (const node of nodes) {
    if (node.typename === 'Keyword') named.push({ name: node.name, evaluate: compileExpression(node.value, compiler) });
    else if (node.typename === 'SpreadKeywords') named.push({ evaluate: compileExpression(node.value, compiler) });
    else if (node.typename === 'Spread') positional.push({ spreads: true, evaluate: compile(node.value, compiler) });
    else positional.push({ spreads: false, evaluate: compile(node, compiler) });
  }
  const dynamic: Arguments = {
    positional: positional.some(({ spreads }) => spreads)
      ? (frame) =>
          positional.flatMap(({ spreads, evaluate }) => (spreads ? toList(evaluate(frame)) : [evaluate(frame)]))
      : listOf(positional.map(({ evaluate }) => evaluate)),
    keywords: named.length === 0 ? () => NO_KEYWORDS : (frame) => collectKeywords(named, frame),
  };
  const isConstant =
    compile === compileExpression &&
    nodes.every((node) => (node.typename === 'Keyword' ? node.value : node).typename === 'Literal');
  return isConstant ? { positional: once(dynamic.positional), keywords: once(dynamic.keywords) } : dynamic;
}

function once<Result extends object>(evaluate: (frame: Frame) => Result): (frame: Frame) => Result {
  let result: Result | undefined;
  return (frame) => {
    result ??= evaluate(frame);
    return result;
  };
}

function collectKeywords(named: readonly { name?: string; evaluate: Evaluate }[], frame: Frame): Keywords {
  const keywords = new Map<string, Value>();
  const add = (name: string, value: Value) => {
    if (keywords.has(name)) throw argumentError(`the argument '${name}' is given twice`);
    keywords.set(name, value);
  };
  for (const { name, evaluate } of named) {
    if (name !== undefined) add(name, evaluate(frame));
    else for (const [key, value] of expectDict(evaluate(frame))) add(expectString(key), value);
  }
  return keywords;
}

/** Ansible's quirk: a string written as a lookup's term is itself a template, as in `lookup('file', '{{ x }}')`. */
export function compileLookupArgument(node: Expr, compiler: Compiler): Evaluate {
  const compile = (child: Expr) => compileLookupArgument(child, compiler);
  if (node.typename === 'Array') return listOf(node.children.map(compile));
  if (node.typename === 'Dict') {
    return dictOf(node.children.map(({ key, value }) => [compileExpression(key, compiler), compile(value)]));
  }
  if (node.typename === 'InlineIf') {
    return choice(
      compileExpression(node.cond, compiler),
      compile(node.body),
      node.else_ ? compile(node.else_) : () => BLANK,
    );
  }
  const text = node.typename === 'Literal' ? node.value : null;
  if (typeof text !== 'string' || sourceText(text) === text) return compileExpression(node, compiler);
  const extent = { colno: node.colno, end: node.colno + text.length + 2 };
  return ({ run: { origin, render } }) => {
    const span = spanOf(origin, extent);
    const summary = 'a term is already part of an expression: name variables bare, and join text with ~';
    render.engine.environment.report({ severity: 'warning', code: 'template-in-expression', summary, span });
    return render.engine.resolve(new Template(text, span));
  };
}
