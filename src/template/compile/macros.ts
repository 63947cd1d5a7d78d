import { didYouMean } from '../../diagnostics/suggest.ts';
import { type Keywords, type List, tuple, type Value } from '../../values/value.ts';
import { argumentError } from '../model/parameters.ts';
import { Undefined } from '../model/undefined.ts';
import { enter, leave } from '../runtime/budget.ts';
import { TemplateObject } from '../runtime/finalize.ts';
import type { Evaluate, Execute, Frame, Layout } from '../runtime/frame.ts';
import type { Argument, Callable } from '../syntax/nodes.ts';
import { SyntaxProblem } from '../syntax/options.ts';
import { type Compiler, nested } from './compiler.ts';
import { compileExpression } from './expressions.ts';
import { capture, compileScope } from './statements.ts';

interface MacroCode {
  readonly name: string;
  readonly layout: Layout;
  /** A parameter's slot is its position. */
  readonly parameters: readonly string[];
  readonly defaults: readonly (Evaluate | undefined)[];
  readonly body: Execute;
  /** The slots of `varargs`, `kwargs` and `caller`. A macro takes each only if its body reads it. */
  readonly varargs?: number;
  readonly kwargs?: number;
  readonly caller?: number;
}

const IMPLICIT_PARAMETERS = ['varargs', 'kwargs', 'caller'];

function parameterName(node: Argument): string {
  if (node.typename === 'Symbol') return node.value;
  if (node.typename === 'Keyword') return node.name;
  throw new SyntaxProblem("a macro's parameter must be a name", node.colno);
}

export function compileMacro(name: string, { args, body }: Callable, compiler: Compiler): Evaluate {
  const inner = nested(compiler);
  const { layout } = inner;
  const parameters = args.children.map((node, position) => {
    const parameter = parameterName(node);
    if (layout.declare(parameter) !== position) throw new SyntaxProblem(`'${parameter}' is named twice`, node.colno);
    return parameter;
  });
  for (const implicit of IMPLICIT_PARAMETERS) layout.declare(implicit);
  const defaults = args.children.map((node) =>
    node.typename === 'Keyword' ? compileExpression(node.value, inner) : undefined,
  );
  const execute = compileScope(body, inner);
  const [varargs, kwargs, caller] = IMPLICIT_PARAMETERS.map((implicit) =>
    layout.read.has(implicit) && !parameters.includes(implicit) ? layout.declare(implicit) : undefined,
  );
  const code = { name, layout, parameters, defaults, body: execute, varargs, kwargs, caller };
  return (frame) => new Macro(code, frame);
}

class Macro extends TemplateObject {
  readonly typeName = 'Macro';

  constructor(
    private readonly code: MacroCode,
    private readonly closure: Frame,
  ) {
    super();
  }

  repr(): string {
    return `<Macro '${this.code.name}'>`;
  }

  override getAttribute(name: string): Value | undefined {
    const { code } = this;
    if (name === 'name') return code.name;
    if (name === 'arguments') return tuple(code.parameters);
    if (name === 'catch_kwargs') return code.kwargs !== undefined;
    if (name === 'catch_varargs') return code.varargs !== undefined;
    return name === 'caller' ? code.caller !== undefined : undefined;
  }

  override call(args: List, keywords: Keywords): Value {
    enter();
    try {
      const frame = this.closure.child(this.code.layout);
      bindPositional(this.code, frame, args);
      bindKeywords(this.code, frame, keywords);
      bindDefaults(this.code, frame);
      return capture(this.code.body, frame);
    } finally {
      leave();
    }
  }
}

function bindPositional({ parameters, varargs }: MacroCode, { values }: Frame, args: List): void {
  const count = parameters.length;
  if (varargs !== undefined) values[varargs] = tuple(args.slice(count));
  else if (args.length > count) throw argumentError(`it takes at most ${count} argument(s), but got ${args.length}`);
  for (let slot = 0; slot < count && slot < args.length; slot++) values[slot] = args[slot];
}

function bindKeywords({ parameters, kwargs, caller }: MacroCode, { values }: Frame, keywords: Keywords): void {
  const others = kwargs === undefined ? undefined : new Map<Value, Value>();
  if (kwargs !== undefined) values[kwargs] = others;
  if (caller !== undefined) values[caller] = new Undefined('the macro was not called from a {% call %} block');
  if (keywords.size === 0) return;
  for (const [name, value] of keywords) {
    const slot = parameters.indexOf(name);
    if (slot >= 0 && values[slot] === undefined) values[slot] = value;
    else if (name === 'caller' && caller !== undefined) values[caller] = value;
    else if (others) others.set(name, value);
    else if (slot >= 0) throw argumentError(`the argument '${name}' is given twice`);
    else throw argumentError(`there is no argument '${name}'`, didYouMean(name, parameters));
  }
}

function bindDefaults({ parameters, defaults }: MacroCode, frame: Frame): void {
  for (let slot = 0; slot < parameters.length; slot++) {
    if (frame.values[slot] !== undefined) continue;
    const evaluate = defaults[slot];
    frame.values[slot] = evaluate ? evaluate(frame) : new Undefined(`parameter '${parameters[slot]}' was not provided`);
  }
}
