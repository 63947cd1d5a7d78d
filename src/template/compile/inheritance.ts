// `extends` and `block`.
import { valueError } from '../../values/expect.ts';
import type { Value } from '../../values/value.ts';
import { Builtin } from '../methods/method.ts';
import { Undefined, UndefinedError } from '../model/undefined.ts';
import { enter, leave } from '../runtime/budget.ts';
import { located } from '../runtime/errors.ts';
import { TemplateObject } from '../runtime/finalize.ts';
import { type Execute, Frame, Layout } from '../runtime/frame.ts';
import type { Output } from '../runtime/output.ts';
import type { Block, Extends } from '../syntax/nodes.ts';
import { SyntaxProblem } from '../syntax/options.ts';
import type { Compiler } from './compiler.ts';
import { compileFileUse } from './composition.ts';
import { runProgram } from './program.ts';
import { capture, compileWith } from './statements.ts';

export function compileExtends(node: Extends, compiler: Compiler): Execute {
  if (compiler.layout.parent) throw new SyntaxProblem("'extends' must be at the top level", node.colno);
  const withFile = compileFileUse(node.template, compiler, {});
  return ({ run }, output) => {
    if (run.parent) throw located(valueError('a template can extend only one other'), run.origin, node.template);
    run.blocks ??= new Map();
    // From here on this template only defines things.
    output.muted = true;
    run.parent = (frame) => {
      output.muted = false;
      withFile(frame, (program, parent) => runProgram(program, { ...parent, blocks: run.blocks }, output));
    };
  };
}

export function compileBlock(node: Block, { findings }: Compiler): Execute {
  const { name, required, scoped } = node;
  // A block sees the template's top-level names, and those around it only if it is `scoped`.
  const layout = new Layout();
  layout.declare('super');
  const execute = compileWith([], node.body, { layout, findings });
  if (findings.blocks.has(name)) throw new SyntaxProblem(`the block '${name}' is defined twice`, node.colno);
  findings.blocks.set(name, { layout, execute });
  return (frame, output) => {
    if (frame.run.parent) return;
    if (required && frame.run.blocks?.get(name)?.length === 1) {
      throw located(valueError(`the required block '${name}' was not overridden`), frame.run.origin, node);
    }
    runBlock(scoped ? frame : frame.root, name, 0, output);
  };
}

function runBlock(outer: Frame, name: string, level: number, output: Output): void {
  const { render, blocks } = outer.run;
  const block = blocks?.get(name)?.[level];
  if (!block) throw new UndefinedError(new Undefined(`there is no parent block called '${name}'`));
  const frame = new Frame({ render, origin: block.origin, outer, blocks }, block.layout);
  frame.values[block.layout.declare('super')] = blockFunction(outer, name, level + 1);
  enter();
  try {
    block.execute(frame, output);
  } finally {
    leave();
  }
}

function blockFunction(outer: Frame, name: string, level: number): Builtin {
  return new Builtin(`block ${name}`, () => capture((_, output) => runBlock(outer, name, level, output), outer));
}

/** `self`, whose attributes render the template's blocks. */
export class TemplateReference extends TemplateObject {
  readonly typeName = 'TemplateReference';

  constructor(private readonly frame: Frame) {
    super();
  }

  repr(): string {
    return '<TemplateReference None>';
  }

  override getAttribute(name: string): Value | undefined {
    return this.frame.run.blocks?.has(name) ? blockFunction(this.frame, name, 0) : undefined;
  }
}
