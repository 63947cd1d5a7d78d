import { valueError } from '../../values/expect.ts';
import { isDict, type Keywords, type List, PyObject, typeName, type Value } from '../../values/value.ts';
import { LOOKUP_FUNCTIONS, SiteFunction } from '../globals/globals.ts';
import { CHANGING_METHODS, OLD_DICT_METHODS } from '../methods/containers.ts';
import { Builtin, bindMethod } from '../methods/method.ts';
import type { TemplateEnvironment, TemplateFunction } from '../model/contracts.ts';
import { Undefined } from '../model/undefined.ts';
import { findAttribute } from '../objects/access.ts';
import { spend } from '../runtime/budget.ts';
import { CallSite, firstUndefined } from '../runtime/call-site.ts';
import { type Extent, located, undefinedOrThrow } from '../runtime/errors.ts';
import type { Evaluate, Frame } from '../runtime/frame.ts';
import { privateCopy } from '../runtime/lazy.ts';
import type { Application, Attribute, Call } from '../syntax/nodes.ts';
import { compileArguments, compileLookupArgument } from './arguments.ts';
import type { Compiler } from './compiler.ts';
import { compileExpression, missing } from './expressions.ts';

const STEPS_PER_CALL = 5;

const siteOf = ({ run }: Frame, extent: Extent) => new CallSite(run.render.engine, run.origin, extent);

/** A filter or a test. */
export function compileApplication(node: Application, compiler: Compiler): Evaluate {
  const { value: name, colno } = node.name;
  const kind = node.typename === 'Filter' ? 'filter' : 'test';
  const [inputNode, ...argumentNodes] = node.args.children;
  const input = compileExpression(inputNode, compiler);
  const { positional, keywords } = compileArguments(argumentNodes, compiler);
  const extent = { colno, end: colno + name.length };
  compiler.findings.plugins.push({ kind, name, ...extent });
  let site: CallSite | undefined;
  let found: { environment: TemplateEnvironment; plugin: TemplateFunction<Value> } | undefined;

  return (frame) => {
    const value = input(frame);
    const args = positional(frame);
    const named = keywords(frame);
    const { origin, render } = frame.run;
    if (site?.templar !== render.engine || site.origin !== origin) site = siteOf(frame, extent);
    const { environment } = site.templar;
    try {
      if (found?.environment !== environment) {
        found = { environment, plugin: kind === 'filter' ? site.findFilter(name) : site.findTest(name) };
      }
      return site.apply(found.plugin, value, args, named);
    } catch (error) {
      return undefinedOrThrow(located(error, origin, extent, `the ${kind} '${name}'`));
    }
  };
}

export function compileCall(node: Call, compiler: Compiler): Evaluate {
  const { name: calleeNode, args } = node;
  const name =
    calleeNode.typename === 'Symbol' ? calleeNode.value : calleeNode.typename === 'Attribute' ? calleeNode.name : '';
  const extent = { colno: calleeNode.colno, end: calleeNode.colno + (name.length || 1) };
  const isLookup = calleeNode.typename === 'Symbol' && LOOKUP_FUNCTIONS.includes(name);
  const [first] = args.children;
  if (isLookup && first?.typename === 'Literal' && typeof first.value === 'string') {
    compiler.findings.plugins.push({ kind: 'lookup', name: first.value, colno: first.colno });
  }
  const callee =
    calleeNode.typename === 'Attribute' && OLD_DICT_METHODS.has(name)
      ? compileOldMethod(calleeNode, extent, compiler)
      : compileExpression(calleeNode, compiler);
  const { positional, keywords } = compileArguments(
    args.children,
    compiler,
    isLookup ? compileLookupArgument : undefined,
  );

  return (frame) => {
    const target = callee(frame);
    const values = positional(frame);
    const named = keywords(frame);
    try {
      return invoke(frame, extent, target, values, named);
    } catch (error) {
      return undefinedOrThrow(located(error, frame.run.origin, extent, name && `${name}()`));
    }
  };
}

function invoke(frame: Frame, extent: Extent, target: Value, args: List, keywords: Keywords): Value {
  const { copies } = frame.run.render;
  spend(STEPS_PER_CALL);
  if (target instanceof Builtin) {
    if (!copies && CHANGING_METHODS.has(target.name)) {
      throw valueError(`write .${target.name}() out in full to call it`);
    }
    return firstUndefined(args, keywords) ?? target.call(args, keywords);
  }
  if (target instanceof SiteFunction) {
    const result = target.invoke(args, keywords, siteOf(frame, extent));
    return copies ? privateCopy(result) : result;
  }
  if (target instanceof PyObject && target.call) return target.call(args, keywords);
  if (target instanceof Undefined) return target;
  throw valueError(`'${typeName(target)}' object is not callable`);
}

const NEWER_FORMS = new Map([
  ['has_key', '`key in dict`'],
  ['__setitem__', 'update()'],
]);

function compileOldMethod(node: Attribute, extent: Extent, compiler: Compiler): Evaluate {
  if (CHANGING_METHODS.has(node.name)) compiler.findings.changesValues = true;
  const evaluateTarget = compileExpression(node.target, compiler);
  const instead = NEWER_FORMS.get(node.name) ?? `${node.name.replace('iter', '')}()`;
  return (frame) => {
    const target = evaluateTarget(frame);
    const method = isDict(target) && bindMethod(OLD_DICT_METHODS, target, node.name);
    if (!method) return findAttribute(target, node.name) ?? missing(frame, target, node.name, extent);
    siteOf(frame, extent).warn('python2-method', `${node.name}() is gone from current Ansible: write ${instead}`);
    return method;
  };
}
