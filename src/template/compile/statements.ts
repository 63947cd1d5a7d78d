import { isTruthy } from '../../values/compare.ts';
import type { Value } from '../../values/value.ts';
import { located, undefinedOrThrow } from '../runtime/errors.ts';
import type { Evaluate, Execute, Frame } from '../runtime/frame.ts';
import { Output } from '../runtime/output.ts';
import type { Assignment, Body, Expr, If, Statement } from '../syntax/nodes.ts';
import { type Compiler, nested } from './compiler.ts';
import { compileFromImport, compileImport, compileInclude } from './composition.ts';
import { compileExpression } from './expressions.ts';
import { compileBlock, compileExtends } from './inheritance.ts';
import { compileFor, compileLoopControl } from './loops.ts';
import { compileMacro } from './macros.ts';
import { assignedNames, compileTarget, targetNames } from './names.ts';

/** A body that begins a scope: `compiler.layout` is its own. */
export function compileScope(body: Body, compiler: Compiler): Execute {
  for (const name of assignedNames(body)) compiler.layout.declare(name);
  return compileBody(body, compiler);
}

function compileBody({ children }: Body, compiler: Compiler): Execute {
  // Most steps are the template's own text, which needs no call.
  const steps = children.flatMap((node) =>
    node.typename === 'Output'
      ? node.children.map((child) => compileOutput(child, compiler))
      : compileStatement(node, compiler),
  );
  return (frame, output) => {
    for (const step of steps) {
      if (typeof step === 'string') output.writeText(step);
      else step(frame, output);
    }
  };
}

function compileStatement(node: Exclude<Statement, { typename: 'Output' }>, compiler: Compiler): Execute {
  switch (node.typename) {
    case 'If':
      return compileIf(node, compiler);
    case 'For':
      return compileFor(node, compiler);
    case 'Do':
      compiler.findings.extensions.push({ extension: 'do', colno: node.colno });
      return compileExpression(node.value, compiler);
    case 'LoopControl':
      return compileLoopControl(node, compiler);
    case 'Set': {
      const assign = compileAssignment(node, compiler, compiler);
      return (frame) => assign(frame, frame);
    }
    case 'With':
      return compileWith(node.assignments, node.body, compiler);
    case 'Macro': {
      const assign = compileTarget(node.name, compiler.layout);
      const create = compileMacro(targetNames(node.name).join(), node, compiler);
      return (frame) => assign(frame, create(frame));
    }
    case 'Include':
      return compileInclude(node, compiler);
    case 'Import':
      return compileImport(node, compiler);
    case 'FromImport':
      return compileFromImport(node, compiler);
    case 'Block':
      return compileBlock(node, compiler);
    case 'Extends':
      return compileExtends(node, compiler);
  }
}

function compileOutput(node: Expr, compiler: Compiler): Execute | string {
  if (node.typename === 'TemplateData') return node.value;
  const evaluate = compileExpression(node.typename === 'Whole' ? node.value : node, compiler);
  return (frame, output) => {
    try {
      output.write(evaluate(frame));
    } catch (error) {
      throw located(error, frame.run.origin, node);
    }
  };
}

function compileIf(node: If, compiler: Compiler): Execute {
  const test = compileExpression(node.cond, compiler);
  const then = compileBody(node.body, compiler);
  const { else_ } = node;
  const otherwise = else_ && ('children' in else_ ? compileBody(else_, compiler) : compileIf(else_, compiler));
  return (frame, output) => {
    if (isTruthy(test(frame))) then(frame, output);
    else otherwise?.(frame, output);
  };
}

/** Evaluates in one scope and assigns in another, which for `set` are the same. */
function compileAssignment({ target, value }: Assignment, from: Compiler, to: Compiler) {
  const evaluate = compileExpression(value, from);
  const assign = compileTarget(target, to.layout);
  return (source: Frame, destination: Frame) => {
    try {
      assign(destination, evaluate(source));
    } catch (error) {
      throw located(error, source.run.origin, target);
    }
  };
}

export function compileWith(assignments: readonly Assignment[], body: Body, compiler: Compiler): Execute {
  const inner = nested(compiler);
  const assigns = assignments.map((assignment) => compileAssignment(assignment, compiler, inner));
  const execute = compileScope(body, inner);
  return (frame, output) => {
    const child = frame.child(inner.layout);
    for (const assign of assigns) assign(frame, child);
    execute(child, output);
  };
}

/** What `execute` writes, as a value. It is undefined if anything undefined was used. */
export function capture(execute: Execute, frame: Frame): Value {
  const output = frame.run.render.output?.another() ?? new Output();
  try {
    execute(frame, output);
    return output.result;
  } catch (error) {
    return undefinedOrThrow(error);
  }
}

export function compileCapture(body: Body, compiler: Compiler): Evaluate {
  const execute = compileWith([], body, compiler);
  return (frame) => capture(execute, frame);
}
