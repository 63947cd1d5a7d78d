import { isTruthy } from '../../values/compare.ts';
import { toList } from '../../values/expect.ts';
import type { Value } from '../../values/value.ts';
import { enter, leave, spend } from '../runtime/budget.ts';
import { located } from '../runtime/errors.ts';
import type { Execute, Frame } from '../runtime/frame.ts';
import { Loop } from '../runtime/loop.ts';
import type { Output } from '../runtime/output.ts';
import type { Expr, For, LoopControl } from '../syntax/nodes.ts';
import { SyntaxProblem } from '../syntax/options.ts';
import { type Compiler, nested } from './compiler.ts';
import { compileExpression } from './expressions.ts';
import { assignedNames, compileTarget, targetNames } from './names.ts';
import { capture, compileScope, compileWith } from './statements.ts';

export function compileFor(node: For, compiler: Compiler): Execute {
  const assigned = assignedNames(node.body);
  if ([...targetNames(node.target), ...assigned].includes('loop')) {
    throw new SyntaxProblem("'loop' cannot be assigned to inside a loop", node.colno);
  }
  const evaluateItems = compileExpression(node.items, compiler);
  const filterFor = node.test && compileFilter(node.target, node.test, compiler);
  const inner = nested(compiler);
  const loopSlot = inner.layout.declare('loop');
  const assign = compileTarget(node.target, inner.layout);
  const body = compileScope(node.body, inner);
  const otherwise = node.else_ && compileWith([], node.else_, compiler);
  const ownSlots = assigned.map((name) => inner.layout.declare(name));

  function run(frame: Frame, output: Output, items: Value, depth: number): void {
    const recurse = (children: Value) => capture((_, deeper) => run(frame, deeper, children, depth + 1), frame);
    enter();
    try {
      const loop = new Loop(toList(items), depth, filterFor?.(frame), node.recursive ? recurse : undefined);
      const child = frame.child(inner.layout);
      child.values[loopSlot] = loop;
      for (let item = loop.at(0); item !== undefined; item = loop.at(loop.index + 1)) {
        loop.index++;
        spend(1);
        // What one iteration sets, the next does not see.
        for (const slot of ownSlots) child.values[slot] = undefined;
        assign(child, item);
        if (!iterate(body, child, output)) break;
      }
      if (loop.index < 0) otherwise?.(frame, output);
    } catch (error) {
      throw located(error, frame.run.origin, node.items);
    } finally {
      leave();
    }
  }

  return (frame, output) => run(frame, output, evaluateItems(frame), 0);
}

/** What `break` and `continue` throw. */
const JUMPS = { break: Symbol('break'), continue: Symbol('continue') };

export function compileLoopControl({ name, colno }: LoopControl, { findings }: Compiler): Execute {
  findings.extensions.push({ extension: 'loopcontrols', colno });
  return () => {
    throw JUMPS[name];
  };
}

/** False when the loop is to end. */
function iterate(body: Execute, frame: Frame, output: Output): boolean {
  try {
    body(frame, output);
  } catch (thrown) {
    if (thrown === JUMPS.break) return false;
    if (thrown !== JUMPS.continue) throw thrown;
  }
  return true;
}

function compileFilter(target: Expr, test: Expr, compiler: Compiler): (frame: Frame) => (item: Value) => boolean {
  const inner = nested(compiler);
  const assign = compileTarget(target, inner.layout);
  const evaluate = compileExpression(test, inner);
  return (frame) => {
    const child = frame.child(inner.layout);
    return (item) => {
      spend(1);
      assign(child, item);
      return isTruthy(evaluate(child));
    };
  };
}
