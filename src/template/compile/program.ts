import type { SourceFile } from '../../diagnostics/diagnostic.ts';
import { getOrAdd, memoize } from '../../helpers/memoize.ts';
import { type Deferred, Expression } from '../../values/deferred.ts';
import { located, type Origin, spanOf } from '../runtime/errors.ts';
import { type Evaluate, type Execute, Frame, Layout, type Run } from '../runtime/frame.ts';
import type { Output } from '../runtime/output.ts';
import type { Body } from '../syntax/nodes.ts';
import {
  checkSyntaxOptions,
  FILE_SYNTAX,
  INLINE_SYNTAX,
  readHeader,
  type Syntax,
  SyntaxProblem,
} from '../syntax/options.ts';
import { parseExpression, parseTemplate } from '../syntax/parser.ts';
import type { Findings } from './compiler.ts';
import { compileExpression } from './expressions.ts';
import { TemplateReference } from './inheritance.ts';
import { assignedNames } from './names.ts';
import { compileScope } from './statements.ts';

/** A compiled template. It knows nothing of where its source lies, so equal sources share one. */
export interface Program extends Readonly<Findings> {
  readonly layout: Layout;
  readonly syntax: Syntax;
  readonly execute: Execute;
  /** For a template that is one expression and nothing else: its value, without an Output. */
  readonly evaluate?: Evaluate;
  /** The names that `import` can take. */
  readonly exports: ReadonlySet<string>;
  /** How many newlines end the source. */
  readonly finalNewlines: number;
}

function compile(body: Body, syntax: Syntax, source: string): Program {
  const findings: Findings = { changesValues: false, extensions: [], plugins: [], blocks: new Map() };
  const compiler = { layout: new Layout(), findings };
  const [statement, ...others] = body.children;
  const only = statement?.typename === 'Output' && others.length === 0 ? statement.children : [];
  const evaluate =
    only[0]?.typename === 'Whole' && only.length === 1 ? compileExpression(only[0], compiler) : undefined;
  const execute: Execute = evaluate ? (frame, output) => output.write(evaluate(frame)) : compileScope(body, compiler);
  const exports = new Set(assignedNames(body).filter((name) => !name.startsWith('_')));
  if (findings.blocks.size > 0) compiler.layout.declare('self');
  return {
    ...findings,
    layout: compiler.layout,
    syntax,
    execute,
    evaluate,
    exports,
    finalNewlines: finalNewlines(source),
  };
}

export function finalNewlines(text: string): number {
  let count = 0;
  while (text.charAt(text.length - 1 - count) === '\n') count++;
  return count;
}

/** A file that another brings in takes that one's syntax, and a `#jinja2:` line in it is only text. */
function compileTemplate(source: string, base: Syntax): Program {
  const { syntax, start } = base.inherited ? { syntax: base, start: 0 } : readHeader(source, base);
  checkSyntaxOptions(syntax);
  return compile(parseTemplate(source, syntax, start), syntax, source);
}

const templateBySource = memoize((source: string) => compileTemplate(source, INLINE_SYNTAX));

const expressionBySource = memoize((source: string) => {
  const output = { typename: 'Output', colno: 0, children: [parseExpression(source)] } as const;
  return compile({ children: [output] }, FILE_SYNTAX, '');
});

function compiling(origin: Origin, build: () => Program): Program {
  try {
    return build();
  } catch (error) {
    if (error instanceof SyntaxProblem) throw error.toError(spanOf(origin, { colno: error.offset }));
    throw located(error, origin, { colno: 0 });
  }
}

const byNode = new WeakMap<Deferred, Program>();

/** The program of a Template or an Expression. */
export function programOf(node: Deferred): Program {
  const compile = node instanceof Expression ? expressionBySource : templateBySource;
  return getOrAdd(byNode, node, () => compiling(node, () => compile(node.source)));
}

const byFile = new WeakMap<SourceFile, Map<Syntax, Program>>();

export function fileProgram(file: SourceFile, syntax: Syntax): Program {
  const programs = getOrAdd(byFile, file, () => new Map());
  return getOrAdd(programs, syntax, () => compiling(file, () => compileTemplate(file.text, syntax)));
}

/** Runs a template, and then the one that it extends. Gives the frame of its top-level names. */
export function runProgram(program: Program, run: Run, output: Output): Frame {
  checkExtensions(program, run);
  const frame = new Frame(run, program.layout);
  if (program.blocks.size > 0) {
    run.blocks ??= new Map();
    for (const [name, block] of program.blocks) {
      run.blocks.set(name, [...(run.blocks.get(name) ?? []), { ...block, origin: run.origin }]);
    }
    frame.values[program.layout.declare('self')] = new TemplateReference(frame);
  }
  program.execute(frame, output);
  run.parent?.(frame, output);
  return frame;
}

function checkExtensions({ extensions }: Program, { render, origin }: Run): void {
  for (const { extension, colno } of extensions) {
    const name = `jinja2.ext.${extension}`;
    if (render.engine.environment.extensions.includes(name)) continue;
    const hint = `add ${name} to jinja2_extensions in ansible.cfg`;
    throw new SyntaxProblem('this tag needs an extension', colno, hint).toError(spanOf(origin, { colno }));
  }
}
