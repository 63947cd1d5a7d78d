// Templates as Ansible rendered them before 2.19. Here too, only what the project's authors wrote is ever a template.

import { randomBytes } from 'node:crypto';
import { FettleError, type Problem, type SourceFile } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { asWritten, Deferred, Expression, Template } from '../../values/deferred.ts';
import { Float, isDict, isInt, isList, type Value } from '../../values/value.ts';
import { Walk } from '../../values/walk.ts';
import type { RenderFileOptions, Scope, Templar, TemplateEnvironment } from '../model/contracts.ts';
import { isUndefinedVariable, Undefined } from '../model/undefined.ts';
import { undefinedOrThrow } from '../runtime/errors.ts';
import { finalize } from '../runtime/finalize.ts';
import { needsRendering } from '../runtime/lazy.ts';
import type { Output } from '../runtime/output.ts';
import { Engine } from '../templar.ts';
import { type OldEnvironment, type OldRules, oldEnvironment } from './environment.ts';
import { OldOutput } from './output.ts';

/** Makes the templars of one project. */
export function oldTemplars(rules: OldRules): (environment: TemplateEnvironment, scope: Scope) => Templar {
  const environments = new WeakMap<TemplateEnvironment, OldEnvironment>();
  // `omit` is text that no host can guess.
  const omit = `__omit_place_holder__${randomBytes(20).toString('hex')}`;
  const globals = new Map([['omit', omit]]);
  return (environment, scope) => {
    const old = getOrAdd(environments, environment, () => oldEnvironment(environment, rules, omit));
    return new OldEngine(old, scope).with(globals);
  };
}

const ONE_NAME = /^\{\{\s*(\w+)\s*\}\}\n?$/;
/** A part of a variable, as in `{{ item.content }}`, other than a command's output. */
const STORED_PART = /^\{\{\s*\w+[.[][\w.[\]'"]+(?<!stdout|stderr)\s*\}\}\n?$/;

class OldEngine extends Engine {
  declare readonly environment: OldEnvironment;

  override render(value: Value): Value | undefined {
    const rendered = super.render(value);
    const { omit } = this.environment;
    return rendered === omit || rendered === undefined ? undefined : withoutEntries(rendered, omit);
  }

  override renderItems(value: Value): Value | undefined {
    return super.render(value);
  }

  override preview(value: Value): { value: Value | undefined; problems: Problem[] } {
    const isExpression = value instanceof Expression;
    try {
      return { value: super.render(isExpression ? inBraces(value) : value), problems: [] };
    } catch (error) {
      if (!(isExpression ? isUndefinedVariable(error) : error instanceof FettleError)) throw error;
      return { value: isExpression ? 'VARIABLE IS NOT DEFINED!' : asWritten(value), problems: [] };
    }
  }

  /** A variable is rendered whole, so one undefined item makes all of it undefined. */
  override resolveVariable(value: Value): Value {
    if (!(isList(value) || isDict(value)) || !needsRendering(value)) return this.resolve(value);
    try {
      return finalize(value, (object) => (object instanceof Deferred ? defined(this.resolve(object)) : object)) ?? null;
    } catch (error) {
      return undefinedOrThrow(error);
    }
  }

  override noteVariable<Read extends Value | undefined>(name: Value, value: Read): Read {
    const { texts, isAuthored } = this.environment;
    if (typeof value === 'string' && texts.wasKept(value) && !isAuthored(value)) texts.noteText(value);
    return super.noteVariable(name, value);
  }

  override run(node: Deferred, output?: Output): Value {
    try {
      return output || node instanceof Expression ? super.run(node, output) : this.#runTemplate(node);
    } catch (error) {
      if (isUndefinedVariable(error)) return new Undefined(() => error.diagnostic);
      throw error;
    }
  }

  #runTemplate(node: Deferred): Value {
    const { isNative, texts } = this.environment;
    const name = ONE_NAME.exec(node.source)?.[1];
    const named = name === undefined ? undefined : this.scope.get(name);
    // A name alone keeps a number, a boolean or none, but only if the variable holds no template itself.
    if (name && named !== undefined && isScalar(named)) return this.noteVariable(name, named);
    const staysText = (text: string) => texts.staysText(text) || (texts.wasKept(text) && STORED_PART.test(node.source));
    texts.forgetLast();
    return super.run(node, new OldOutput(isNative ? 'native' : 'data', staysText));
  }

  override renderFile(file: SourceFile, options?: RenderFileOptions): string {
    return super.renderFile(file, { ...options, result: 'text' });
  }

  override evaluateFile(file: SourceFile, options: RenderFileOptions = {}): Value {
    const result = super.evaluateFile(file, options);
    if (this.#readingOf(options) === 'text') this.environment.texts.noteText(result);
    return result;
  }

  protected override fileOutput(options: RenderFileOptions): Output {
    return new OldOutput(this.#readingOf(options), (text) => this.environment.texts.staysText(text));
  }

  #readingOf({ result = 'data' }: RenderFileOptions) {
    if (this.environment.isNative) return result === 'native' ? result : 'text';
    return result === 'text' ? result : 'data';
  }
}

const isScalar = (value: Value) =>
  value === null || typeof value === 'boolean' || isInt(value) || value instanceof Float;

const defined = (value: Value): Value => (value instanceof Undefined ? value.fail() : value);

const braced = new WeakMap<Expression, Template>();
const inBraces = (node: Expression) => getOrAdd(braced, node, () => new Template(`{{ ${node.source} }}`, node.span));

/** `omit` takes an entry out of a dict at any depth. In a list it stays. */
function withoutEntries(value: Value, omit: string, walk?: Walk): Value {
  if (!isList(value) && !isDict(value)) return value;
  const whole = walk ?? new Walk(value);
  whole.visit(isList(value) ? value.length : value.size);
  if (isList(value)) {
    const items = value.map((item) => withoutEntries(item, omit, whole));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  let copy: typeof value | undefined;
  for (const [key, item] of value) {
    const kept = item === omit ? undefined : withoutEntries(item, omit, whole);
    if (kept === item) continue;
    copy ??= new Map(value);
    if (kept === undefined) copy.delete(key);
    else copy.set(key, kept);
  }
  return copy ?? value;
}
