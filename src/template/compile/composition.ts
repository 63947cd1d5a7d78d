// `include`, `import` and `from`: statements that run another file.
import { join } from 'node:path';
import { FettleError, type SourceFile } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { expectString } from '../../values/expect.ts';
import { isList, type Value } from '../../values/value.ts';
import { Undefined } from '../model/undefined.ts';
import { enter, leave } from '../runtime/budget.ts';
import { reachedFrom, spanOf } from '../runtime/errors.ts';
import { display, TemplateObject } from '../runtime/finalize.ts';
import type { Execute, Frame, Run } from '../runtime/frame.ts';
import { Output } from '../runtime/output.ts';
import type { FromImport, Import, Include, Whole } from '../syntax/nodes.ts';
import { inheritedSyntax } from '../syntax/options.ts';
import type { Compiler } from './compiler.ts';
import { compileExpression } from './expressions.ts';
import { assignName, compileTarget } from './names.ts';
import { fileProgram, type Program, runProgram } from './program.ts';

/** Outside a template file, the search starts from the playbook's folder. */
function searchPathOf({ run: { render } }: Frame): readonly string[] {
  return render.searchPath ?? [display(render.engine.variable('playbook_dir') ?? '.')];
}

/** The first of the files named that is on the search path. As in Jinja2, a name cannot lead out of it. */
function findTemplate(frame: Frame, wanted: Value): SourceFile | undefined {
  const names = (isList(wanted) ? wanted.filter((name) => !(name instanceof Undefined)) : [wanted]).map(expectString);
  for (const name of names.filter((path) => !path.split('/').includes('..'))) {
    for (const folder of searchPathOf(frame)) {
      const file = frame.run.render.engine.environment.readTemplate(join(folder, name));
      if (file) return file;
    }
  }
  return undefined;
}

function notFound(frame: Frame, wanted: Value, node: Whole): FettleError {
  return new FettleError({
    code: 'template-not-found',
    summary: `the template '${display(wanted)}' was not found`,
    span: spanOf(frame.run.origin, node),
    hint: `it must lie under ${searchPathOf(frame).join(' or ')}`,
  });
}

type Use = (program: Program, run: Run) => void;

/** Finds and compiles the file that `node` names, and hands it to `use` with what it will see of the names here. */
export function compileFileUse(node: Whole, compiler: Compiler, { withContext = true, ignoreMissing = false }) {
  // The other file's macros may change what they are given.
  compiler.findings.changesValues = true;
  const evaluate = compileExpression(node, compiler);
  return (frame: Frame, use: Use): void => {
    const { render, origin } = frame.run;
    const wanted = evaluate(frame);
    enter(10);
    try {
      const file = findTemplate(frame, wanted);
      if (file) {
        use(fileProgram(file, inheritedSyntax(render.syntax)), {
          render,
          origin: file,
          outer: withContext ? frame : 'nothing',
        });
      }
      if (file || ignoreMissing) return;
    } catch (error) {
      throw reachedFrom(error, 'in the template that is brought in here', origin, node);
    } finally {
      leave();
    }
    throw notFound(frame, wanted, node);
  };
}

export function compileInclude(node: Include, compiler: Compiler): Execute {
  const withFile = compileFileUse(node.template, compiler, node);
  return (frame, output) => withFile(frame, (program, run) => runProgram(program, run, output));
}

/** The macros and top-level variables of an imported file. */
class Module extends TemplateObject {
  readonly typeName = 'TemplateModule';
  readonly #output = new Output();
  readonly #frame: Frame;

  constructor(
    readonly program: Program,
    run: Run,
  ) {
    super();
    this.#frame = runProgram(program, run, this.#output);
  }

  repr(): string {
    return display(this.#output.result);
  }

  override getAttribute(name: string): Value | undefined {
    return this.program.exports.has(name) ? this.#frame.find(name) : undefined;
  }
}

export function compileImport(node: Import, compiler: Compiler): Execute {
  const withFile = compileFileUse(node.template, compiler, { withContext: node.withContext ?? false });
  const assign = compileTarget(node.target, compiler.layout);
  return (frame) => withFile(frame, (program, run) => assign(frame, new Module(program, run)));
}

export function compileFromImport(node: FromImport, compiler: Compiler): Execute {
  const withFile = compileFileUse(node.template, compiler, node);
  const imports = node.names.map(({ name, alias }) => ({ name, assign: assignName(alias, compiler.layout) }));
  const notExported = (frame: Frame, { exports }: Program, name: string) =>
    new Undefined(() => ({
      summary: `the imported template does not define '${name}'`,
      span: spanOf(frame.run.origin, node.template),
      hint: didYouMean(name, exports),
    }));
  return (frame) =>
    withFile(frame, (program, run) => {
      const module = new Module(program, run);
      for (const { name, assign } of imports) {
        const value = module.getAttribute(name);
        assign(frame, value === undefined ? notExported(frame, program, name) : value);
      }
    });
}
