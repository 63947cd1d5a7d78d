import { FettleError, type Problem, type SourceFile, type Span } from '../diagnostics/diagnostic.ts';
import { PASSWORD_VARIABLES } from '../secrets/password-names.ts';
import { Deferred, Expression, Template, Vaulted } from '../values/deferred.ts';
import { LazyDict } from '../values/lazy-dict.ts';
import { type Dict, isDict, isInt, isList, type List, type PyObject, type Value } from '../values/value.ts';
import { Withheld } from '../values/withheld.ts';
import { fileProgram, finalNewlines, type Program, programOf, runProgram } from './compile/program.ts';
import { evaluateCondition, evaluateLoosely, warnAbout } from './condition.ts';
import { runLookup } from './globals/lookups.ts';
import type { RenderFileOptions, Scope, Templar, TemplateEnvironment } from './model/contracts.ts';
import { NO_KEYWORDS } from './model/parameters.ts';
import { BLANK, Undefined } from './model/undefined.ts';
import { Range } from './objects/range.ts';
import { ForgivingOutput, note } from './preview.ts';
import { enter, leave } from './runtime/budget.ts';
import { CallSite } from './runtime/call-site.ts';
import { located, type Origin, spanOf, undefinedOrThrow, wholeOf } from './runtime/errors.ts';
import type { Evaluator } from './runtime/evaluator.ts';
import { display, finalize, storable } from './runtime/finalize.ts';
import { Frame, type Run } from './runtime/frame.ts';
import { convertLazily, needsRendering } from './runtime/lazy.ts';
import { Output } from './runtime/output.ts';
import { finalizeResult, isLargeResult } from './runtime/results.ts';
import { currentLimit, settle } from './runtime/settle.ts';
import { fileSyntax, hasTags } from './syntax/options.ts';

export function createTemplar(environment: TemplateEnvironment, scope: Scope): Templar {
  return new Engine(environment, scope);
}

/** Rendering a variable costs about as much as this many turns of a loop. */
const STEPS_PER_TEMPLATE = 20;

export class Engine implements Evaluator {
  /** The templates that are being rendered, outermost first. Meeting one of them again is a cycle. */
  #active: Deferred[] | undefined;
  /** The first large result of an earlier template that the present one has read. */
  #builtOn: List | Dict | undefined;

  constructor(
    readonly environment: TemplateEnvironment,
    readonly scope: Scope,
    /** Set for a preview, where text that holds an undefined value is still written. */
    private readonly problems?: Problem[],
  ) {}

  settle<T>(work: () => T): T | Promise<T> {
    return settle(work, this.scope.beforeEffect, this.scope.limit ?? currentLimit() ?? this.environment.limit);
  }

  render(value: Value): Value | undefined {
    return typeof value === 'object' ? finalize(value, (object) => this.#store(object)) : value;
  }

  renderItems(value: Value): Value | undefined {
    return this.render(value);
  }

  #store(object: PyObject): Value | undefined {
    if (!(object instanceof Deferred)) return storable(object);
    try {
      this.#builtOn = undefined;
      const value = this.resolve(object);
      if (value === BLANK || value instanceof Range) this.#warnOfOldResult(value, object);
      return finalizeResult(value, this.#builtOn);
    } catch (error) {
      throw located(error, object, wholeOf(object));
    }
  }

  #warnOfOldResult(value: Value, node: Deferred): void {
    const [what, hint] = value === BLANK ? ['an `if` without an `else`', "add `else ''`"] : ['a range', 'add `| list`'];
    const summary = `the result is ${what}, which Ansible refuses since 2.19`;
    warnAbout(this, node, 'old-result', summary, hint);
  }

  preview(value: Value): { value: Value | undefined; problems: Problem[] } {
    const problems: Problem[] = [];
    const forgiving = new Engine(this.environment, this.scope, problems);
    const show = (object: PyObject): Value | undefined => {
      if (object instanceof Undefined) return note(object, problems);
      return object instanceof Deferred ? finalize(forgiving.resolve(object), show) : storable(object);
    };
    return { value: finalize(value, show), problems };
  }

  variable(name: string): Value | undefined {
    const defined = this.scope.get(name);
    return defined === undefined ? defined : this.noteVariable(name, this.render(defined));
  }

  noteVariable<Read extends Value | undefined>(name: Value, value: Read): Read {
    if (PASSWORD_VARIABLES.has(name) && (typeof value === 'string' || isInt(value)))
      this.environment.conceal?.(String(value));
    return value;
  }

  condition(test: Expression | Template): boolean {
    return evaluateCondition(this, test);
  }

  renderFile(file: SourceFile, options?: RenderFileOptions): string {
    return display(this.evaluateFile(file, options));
  }

  evaluateFile(file: SourceFile, options: RenderFileOptions = {}): Value {
    const syntax = fileSyntax(options);
    // Ansible's quirk: a file without a tag is not a template, and keeps even its line endings.
    if (!hasTags(file.text, syntax)) return file.text;
    const program = fileProgram(file, syntax);
    try {
      const result = this.#execute(program, file, this.fileOutput(options), options.searchPath);
      return typeof result === 'string'
        ? withFinalNewlines(result, program, syntax.newlineSequence)
        : (finalize(result, storable) ?? null);
    } catch (error) {
      throw located(error, file, { colno: 0 });
    }
  }

  protected fileOutput(_options: RenderFileOptions): Output {
    return new Output();
  }

  view(): Dict {
    const { scope } = this;
    const defined = (key: Value) => (typeof key === 'string' ? scope.get(key) : undefined);
    return new LazyDict({
      isHostView: true,
      keys: () => scope.names(),
      has: (key) => defined(key) !== undefined,
      get: (key) => {
        const value = defined(key);
        return value === undefined ? value : this.noteVariable(key, this.resolve(value));
      },
    });
  }

  with(variables: Dict): Engine {
    const { scope } = this;
    return new (this.constructor as typeof Engine)(this.environment, {
      beforeEffect: scope.beforeEffect,
      noteUnsteady: scope.noteUnsteady,
      limit: scope.limit,
      get: (name) => (variables.has(name) ? variables.get(name) : scope.get(name)),
      names: () => new Set([...scope.names(), ...[...variables.keys()].filter((key) => typeof key === 'string')]),
    });
  }

  query(name: string, terms: Value, span?: Span): List {
    const value = this.resolve(terms);
    const list = isList(value) ? value : value instanceof Range ? value.iterate() : [value];
    const site = new CallSite(this, span?.file ?? new Template(`with_${name}`), {
      colno: span?.start ?? 0,
      end: span?.end,
    });
    const results = finalize(runLookup(site, name, list, NO_KEYWORDS, true), storable);
    return isList(results) ? results : [];
  }

  resolve(value: Value): Value {
    if (isList(value) || isDict(value)) {
      if (isLargeResult(value)) this.#builtOn ??= value;
      else if (needsRendering(value)) return convertLazily(value, (item) => this.resolve(item));
      return value;
    }
    if (value instanceof Template) return this.run(value);
    if (value instanceof Vaulted) return this.environment.decrypt(value);
    if (value instanceof Withheld) return value.fail();
    return value instanceof Expression ? evaluateLoosely(this, value) : value;
  }

  resolveVariable(value: Value): Value {
    return this.resolve(value);
  }

  /** A Template's or Expression's value, which is Undefined if it used something undefined. */
  run(node: Deferred, output?: Output): Value {
    const program = programOf(node);
    this.#active ??= [];
    if (this.#active.includes(node)) throw cycleError(node);
    this.#active.push(node);
    try {
      const result = this.#execute(program, node, output);
      return typeof result === 'string' ? withFinalNewlines(result, program, '\n') : result;
    } catch (error) {
      return undefinedOrThrow(error);
    } finally {
      this.#active.pop();
    }
  }

  #execute(program: Program, origin: Origin, given?: Output, searchPath?: readonly string[]): Value {
    const copies = program.changesValues ? new Map() : undefined;
    const run: Run = {
      render: { engine: this, syntax: program.syntax, searchPath, copies, output: given },
      origin,
      outer: 'variables',
    };
    enter(STEPS_PER_TEMPLATE);
    try {
      if (program.evaluate && !given) return program.evaluate(new Frame(run, program.layout));
      const output = given ?? (this.problems ? new ForgivingOutput(this.problems) : new Output());
      runProgram(program, run, output);
      return output.result;
    } finally {
      leave();
    }
  }
}

/** Jinja drops the source's last newline, and whitespace control may drop more. Ansible puts them back. */
function withFinalNewlines(text: string, program: Program, newline: string): string {
  const missing = program.finalNewlines && program.finalNewlines - finalNewlines(text);
  return missing > 0 ? text + newline.repeat(missing) : text;
}

function cycleError(node: Deferred): FettleError {
  return new FettleError({
    code: 'variable-cycle',
    summary: 'recursive loop detected: this value is defined in terms of itself',
    span: spanOf(node, wholeOf(node)),
    hint: 'a variable cannot refer to an earlier value of the same name; give one of them another name',
  });
}
