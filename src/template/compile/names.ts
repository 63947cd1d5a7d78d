import { didYouMean } from '../../diagnostics/suggest.ts';
import { toList, valueError } from '../../values/expect.ts';
import type { Value } from '../../values/value.ts';
import { GLOBALS, Namespace } from '../globals/globals.ts';
import { Undefined } from '../model/undefined.ts';
import { type Extent, reachedFrom, spanOf, withStep } from '../runtime/errors.ts';
import type { Evaluate, Frame, Layout, Run } from '../runtime/frame.ts';
import { privateCopy } from '../runtime/lazy.ts';
import type { Body, Expr, If, Name } from '../syntax/nodes.ts';
import { SyntaxProblem } from '../syntax/options.ts';

/** Reads a name from the innermost scope that has set it. Every scope's names must be declared by now. */
export function compileName(node: Name, layout: Layout, depth = 0): Evaluate {
  layout.read.add(node.value);
  if (!layout.parent) return compileOuterName(node, layout.declare(node.value));
  const further = compileName(node, layout.parent, depth + 1);
  const slot = layout.slots.get(node.value);
  if (slot === undefined) return further;
  if (depth === 0) return (frame) => (frame.values[slot] === undefined ? further(frame) : (frame.values[slot] ?? null));
  return (frame) => {
    let owner = frame;
    for (let level = 0; level < depth; level++) owner = owner.parent;
    const value = owner.values[slot];
    return value === undefined ? further(frame) : value;
  };
}

/** A name from outside is worked out once, and then kept among the template's top-level names. */
function compileOuterName({ value: name, colno }: Name, slot: number): Evaluate {
  const extent = { colno, end: colno + name.length };
  return (frame) => {
    const known = frame.root.values[slot];
    if (known !== undefined) return known;
    const value = readOuter(frame.run, name, extent);
    if (value === undefined) return missingName(frame, name, extent);
    frame.root.values[slot] = value;
    return value;
  };
}

function readOuter(run: Run, name: string, extent: Extent): Value | undefined {
  let { outer } = run;
  while (typeof outer !== 'string') {
    const value = outer.find(name);
    if (value !== undefined) return value;
    outer = outer.run.outer;
  }
  const value = outer === 'variables' ? readVariable(run, name, extent) : undefined;
  return value === undefined ? GLOBALS.get(name) : value;
}

function readVariable({ render: { engine, copies }, origin }: Run, name: string, extent: Extent): Value | undefined {
  if (copies?.has(name)) return copies.get(name);
  const defined = engine.scope.get(name);
  if (typeof defined !== 'object') return engine.noteVariable(name, defined);
  try {
    const value = engine.noteVariable(name, engine.resolveVariable(defined));
    if (value instanceof Undefined) {
      return new Undefined(() => withStep(value.problem, usedHere(name), spanOf(origin, extent)));
    }
    return copies ? copies.set(name, privateCopy(value)).get(name) : value;
  } catch (error) {
    throw reachedFrom(error, usedHere(name), origin, extent);
  }
}

const usedHere = (name: string) => `while rendering the variable '${name}'`;

function missingName(frame: Frame, name: string, extent: Extent): Undefined {
  const { render, origin } = frame.run;
  return new Undefined(() => ({
    summary: `'${name}' is undefined`,
    span: spanOf(origin, extent),
    hint: didYouMean(name, [...frame.names(), ...render.engine.scope.names()]),
  }));
}

export type Assign = (frame: Frame, value: Value) => void;

/** The left side of a `set`, `for` or `with`. Its names are declared in `layout`. */
export function compileTarget(target: Expr, layout: Layout): Assign {
  if (target.typename === 'Whole') return compileTarget(target.value, layout);
  if (target.typename === 'Symbol') return assignName(target.value, layout);
  if (target.typename === 'Tuple') return unpack(target.children.map((child) => compileTarget(child, layout)));
  if (target.typename !== 'Attribute' || target.target.typename !== 'Symbol') {
    throw new SyntaxProblem('only a name can be assigned to', target.colno);
  }
  const readOwner = compileName(target.target, layout);
  return (frame, value) => {
    const owner = readOwner(frame);
    if (owner instanceof Namespace) return void owner.attributes.set(target.name, value);
    throw valueError('only a namespace can have an attribute set', 'make one with `set ns = namespace()`');
  };
}

export function assignName(name: string, layout: Layout): Assign {
  const slot = layout.declare(name);
  return (frame, value) => {
    frame.values[slot] = value;
  };
}

function unpack(parts: readonly Assign[]): Assign {
  return (frame, value) => {
    const items = toList(value);
    if (items.length !== parts.length) {
      throw valueError(`expected ${parts.length} values to unpack, got ${items.length}`);
    }
    for (let index = 0; index < parts.length; index++) parts[index]?.(frame, items[index] ?? null);
  };
}

/** The names that a body sets in its own scope. An `if` has no scope of its own. */
export function assignedNames(body: Body | If | null): string[] {
  if (!body) return [];
  if (!('children' in body)) return [...assignedNames(body.body), ...assignedNames(body.else_)];
  return body.children.flatMap((node) => {
    if (node.typename === 'If') return assignedNames(node);
    if (node.typename === 'Set' || node.typename === 'Import') return targetNames(node.target);
    if (node.typename === 'Macro') return targetNames(node.name);
    return node.typename === 'FromImport' ? node.names.map(({ alias }) => alias) : [];
  });
}

export function targetNames(target: Expr): string[] {
  if (target.typename === 'Whole') return targetNames(target.value);
  if (target.typename === 'Tuple') return target.children.flatMap(targetNames);
  return target.typename === 'Symbol' ? [target.value] : [];
}
