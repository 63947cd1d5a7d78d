// Conditionals, including the `{{ }}` that older playbooks write inside them.

import { FettleError, unlessRefused } from '../diagnostics/diagnostic.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { isTruthy } from '../values/compare.ts';
import { type Deferred, Expression, sourceText, type Template } from '../values/deferred.ts';
import { escapeCodePoint } from '../values/repr.ts';
import { type Dict, typeName, type Value } from '../values/value.ts';
import { programOf } from './compile/program.ts';
import { Undefined } from './model/undefined.ts';
import { spanOf, wholeOf } from './runtime/errors.ts';
import { display } from './runtime/finalize.ts';
import { Output } from './runtime/output.ts';
import type { Engine } from './templar.ts';

/** Text that means the same to Jinja whoever wrote it. */
const HARMLESS = /^\s*(?:-?(?:0|[1-9]\d*)(?:\.\d+)?|[Tt]rue|[Ff]alse)\s*$/;

export function evaluateCondition(engine: Engine, test: Expression | Template): boolean {
  if (test.source.trim() === '') {
    objectTo(engine, test, 'empty-conditional', 'the conditional is empty, and so always true', 'remove it');
    return true;
  }
  const value = evaluateLoosely(engine, test);
  if (typeof value === 'boolean') return value;
  const truth = isTruthy(value);
  const summary = `the conditional gave a value of type '${typeName(value)}', not true or false`;
  objectTo(engine, test, 'non-boolean-conditional', summary, 'end it with `| bool`, `| length > 0` or `is truthy`');
  return truth;
}

function objectTo(engine: Engine, node: Deferred, code: string, summary: string, hint: string): void {
  if (engine.environment.refusesBrokenConditionals) {
    throw new FettleError({ code, summary, hint, span: spanOf(node, wholeOf(node)) });
  }
  warnAbout(engine, node, code, summary, hint);
}

export function warnAbout({ environment }: Engine, node: Deferred, code: string, summary: string, hint: string): void {
  environment.report({ severity: 'warning', code, summary, hint, span: spanOf(node, wholeOf(node)) });
}

const templates = new WeakMap<Deferred, Template | null>();

/** The expression read as a template; null if it has no `{{ }}`, or only what looks like them, as in `'{{' in text`. */
export function asTemplate(node: Deferred): Template | null {
  return getOrAdd(templates, node, () => {
    const read = sourceText(node.source, node.span);
    return typeof read !== 'string' && (compiles(read) || !compiles(new Expression(node.source))) ? read : null;
  });
}

const compiles = (node: Deferred) => unlessRefused(() => programOf(node)) !== undefined;

/** The value of an expression that may hold `{{ }}`. */
export function evaluateLoosely(engine: Engine, node: Deferred): Value {
  const template = asTemplate(node);
  if (!template) return engine.run(node instanceof Expression ? node : new Expression(node.source, node.span));
  if (programOf(template).evaluate) {
    const value = engine.run(template);
    if (typeof value !== 'string') return value;
    if (mayBeSource(engine, value)) return value.trim() === '' ? value : engine.run(new Expression(value, node.span));
    throw new FettleError({
      code: 'untrusted-expression',
      summary: 'the template gave text that is not written in the project, so it is not evaluated as an expression',
      hint: 'remove the {{ }}, and compare the value or add `| bool`',
      span: spanOf(node, wholeOf(node)),
    });
  }
  warnAbout(
    engine,
    node,
    'template-in-expression',
    'this is already an expression, and needs no {{ }}',
    'name variables bare, and join text with ~',
  );
  const splice = new Splice(engine);
  const result = engine.run(template, splice);
  return result instanceof Undefined
    ? result
    : engine.with(splice.values).run(new Expression(splice.source, node.span));
}

const mayBeSource = ({ environment }: Engine, text: string) => HARMLESS.test(text) || environment.isAuthored(text);

/** Builds an expression's source from a template, such that a value placed in it stays a value. */
class Splice extends Output {
  source = '';
  readonly values: Dict = new Map();
  /** The quote that is open where the source now ends. */
  #quote = '';
  /** A value whose form depends on whether the source that follows is joined to it, as in `{{ name }}_enabled`. */
  #last: { start: number; word: string } | undefined;

  constructor(private readonly engine: Engine) {
    super();
  }

  override writeText(text: string): void {
    if (this.#last && /^\w/.test(text)) this.source = this.source.slice(0, this.#last.start) + this.#last.word;
    this.#last = undefined;
    for (const [mark] of text.matchAll(/\\.|['"]/gs)) {
      if (mark === this.#quote) this.#quote = '';
      else if (this.#quote === '' && mark.length === 1) this.#quote = mark;
    }
    this.source += text;
  }

  override write(value: Value): void {
    const text = display(value);
    const isWord = /^\w+$/.test(text);
    if (this.#quote) {
      this.source += text.replace(/['"\\\r\n]/g, escapeCodePoint);
    } else if (
      (typeof value === 'string' && mayBeSource(this.engine, value)) ||
      (isWord && /[\w.]$/.test(this.source))
    ) {
      this.writeText(text);
    } else {
      const name = `_value_${this.values.size}`;
      this.values.set(name, value);
      this.#last = isWord ? { start: this.source.length, word: text } : undefined;
      this.source += ` ${name} `;
    }
  }
}
