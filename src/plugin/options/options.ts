import type { ValidateFunction } from 'ajv';
import { FettleError, type Problem } from '../../diagnostics/diagnostic.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { equals } from '../../values/compare.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import { positionsOf } from '../../values/positions.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { COERCIONS } from './coerce.ts';
import {
  badChoice,
  badType,
  type Fault,
  missingOptions,
  readSchemaErrors,
  ruleFaults,
  unknownOption,
} from './problems.ts';
import type { OptionRules, OptionSpec, OptionSpecs, OptionTypes, Parsed } from './spec.ts';
import { validatorOf } from './validator.ts';

export interface ParseContext {
  /** Whose options these are, for messages: a module's or a role's name. */
  readonly owner?: string;
  warn?(message: string): void;
  /** Receives the values of `secret` options, even when the arguments are invalid. */
  readonly secrets?: Secrets;
  /** A null satisfies a required `str`, `path` or `raw` option, as in Ansible, and is a bad value for another. */
  readonly acceptsNull?: boolean;
  /** For nested options: the options that hold them, outermost first. */
  readonly within?: readonly string[];
  /** Applied to each `path` that holds `~` or `$`. Without it they stay as written. */
  expandPath?(path: string): string;
  /** Takes each unknown name, with the options that are known there, in place of a problem. */
  onUnknown?(path: readonly string[], specs: OptionSpecs): void;
  /** Takes each value or list item that is not of its option's type, in place of a problem. */
  onBadType?(path: readonly string[], spec: OptionSpec, value: Value, isItem: boolean): void;
}

export class BadOption extends FettleError {}

/** The type of the parsed arguments: `ArgsOf<typeof options>`. */
export type ArgsOf<Defined> = Defined extends Options<infer Args> ? Args : never;

/** One declaration gives a plugin its validation, the type of its arguments and its documentation. */
export function defineOptions<const Specs extends OptionSpecs>(
  specs: Specs,
  rules?: OptionRules<NoInfer<keyof Specs & string>>,
): Options<Parsed<Specs>> {
  return new Options(specs, rules);
}

/** Stands in for a value that is not of its option's type. */
const UNCONVERTED = Symbol('unconverted');

/** Worked out at first use, so that defining options costs nothing at start-up. */
interface Index {
  readonly entries: readonly (readonly [string, OptionSpec])[];
  /** Each accepted key, with the option that it sets. */
  readonly names: ReadonlyMap<string, string>;
  readonly nested: ReadonlyMap<OptionSpec, Options<unknown>>;
}

export class Options<Args> {
  #index: Index | undefined;
  #validator: ValidateFunction | undefined;

  constructor(
    readonly specs: OptionSpecs,
    readonly rules: OptionRules = {},
  ) {}

  /** The arguments, coerced and with defaults. Throws the first problem. */
  parse(args: Dict | PlainObject, context: ParseContext = {}): Args {
    const { values, problems } = this.validate(isDict(args) ? args : fromPlain(args), context);
    if (problems[0]) throw new BadOption(problems[0]);
    return values as Args;
  }

  /** Every problem with the arguments. `values` can be trusted only when there is none. */
  validate(args: Dict, context: ParseContext = {}): { values: Record<string, unknown>; problems: Problem[] } {
    const problems = this.#unknownNames(args, context);
    const given = this.#byOption(args, context);
    const values: Record<string, unknown> = {};
    const faults: Fault[] = [];
    const inner: Problem[] = [];
    for (const [name, spec] of this.#indexed().entries) {
      const written = given.get(name);
      const value = written ?? defaultOf(spec);
      if (value === null) {
        if (spec.required && context.acceptsNull && args.has(name)) values[name] = UNCONVERTED;
        continue;
      }
      values[name] = this.#convert(name, spec, value, context, inner);
      if (written !== undefined) faults.push(...noteUse(name, spec, written, context));
    }
    faults.push(...this.#valueFaults(values, given, context), ...ruleFaults(this.rules, given, values));
    problems.push(...faults.map((fault) => this.#place(fault, args)));
    return { values, problems: [...problems.map((problem) => foundIn(problem, context)), ...inner] };
  }

  /** What is wrong whatever the values turn out to be, so `args` need not be rendered: unknown and missing names. */
  checkNames(args: Dict, owner?: string): Problem[] {
    const { entries, names } = this.#indexed();
    const present = new Set(Array.from(args.keys(), (key) => names.get(str(key))));
    const missing = entries.filter(([name, spec]) => spec.required && !present.has(name)).map(([name]) => name);
    return [
      ...this.#unknownNames(args, { owner }),
      ...missingOptions(missing).map((fault) => this.#place(fault, args)),
    ];
  }

  #indexed(): Index {
    if (this.#index) return this.#index;
    const entries = Object.entries(this.specs);
    const names = new Map<string, string>();
    const nested = new Map<OptionSpec, Options<unknown>>();
    for (const [name, spec] of entries) {
      for (const key of [name, ...(spec.aliases ?? [])]) names.set(key, name);
      if (spec.options) nested.set(spec, new Options(spec.options, spec.rules));
    }
    if (this.rules.freeForm) names.set('_raw_params', this.rules.freeForm);
    this.#index = { entries, names, nested };
    return this.#index;
  }

  #unknownNames(args: Dict, { owner = 'this plugin', warn, onUnknown, within = [] }: ParseContext): Problem[] {
    const { names } = this.#indexed();
    const problems: Problem[] = [];
    for (const key of args.keys()) {
      if (typeof key === 'string' && names.has(key)) continue;
      const known = [...names.keys()].filter((name) => !name.startsWith('_'));
      const fault = unknownOption(str(key), owner, known);
      if (this.rules.ignoresUnknown) warn?.(`${fault.summary}, so it is ignored`);
      else if (onUnknown) onUnknown([...within, str(key)], this.specs);
      else problems.push({ ...fault, span: positionsOf(args)?.keySpan(key) });
    }
    return problems;
  }

  /** The values that are not null, by option. As in Ansible, an alias beats the option's own name. */
  #byOption(args: Dict, { warn, acceptsNull }: ParseContext): Map<string, Value> {
    const { names } = this.#indexed();
    const given = new Map<string, Value>();
    for (const [key, value] of args) {
      const name = typeof key === 'string' ? names.get(key) : undefined;
      if (name === undefined) continue;
      if (value === null) {
        const { nullIsEmptyUnless: guard } = this.specs[name] ?? {};
        const isEmpty = guard ? !COERCIONS.bool(args.get(guard) ?? false) : acceptsNull && takesNull(this.specs[name]);
        if (isEmpty && !given.has(name)) given.set(name, '');
        continue;
      }
      if (given.has(name)) warn?.(`The option ${name} is set twice, under different names.`);
      if (key !== name || !given.has(name)) given.set(name, value);
    }
    return given;
  }

  /** One fault for all that is missing, then one for each option that is wrong. `given` holds the values as written. */
  #valueFaults(
    values: Record<string, unknown>,
    given: ReadonlyMap<string, Value>,
    { onBadType, within = [] }: ParseContext,
  ): Fault[] {
    this.#validator ??= validatorOf(this.specs);
    const errors = this.#validator(values) ? undefined : readSchemaErrors(this.#validator.errors ?? []);
    const faults = missingOptions(errors?.missing ?? []);
    for (const [name, spec] of this.#indexed().entries) {
      const [value, written] = [values[name], given.get(name) ?? null];
      const isBadList = spec.type === 'list' && Array.isArray(value) && value.includes(UNCONVERTED);
      const index = isBadList ? value.indexOf(UNCONVERTED) : undefined;
      if (value !== UNCONVERTED && !isBadList) {
        if (errors?.unlisted.has(name)) faults.push(badChoice(name, spec, written));
      } else if (onBadType) {
        const bad = index === undefined ? written : (COERCIONS.list(written)?.[index] ?? null);
        onBadType([...within, name], spec, bad, isBadList);
      } else faults.push(badType(name, spec, written, index));
    }
    return faults;
  }

  #convert(name: string, spec: OptionSpec, value: Value, context: ParseContext, problems: Problem[]): unknown {
    const nested = this.#indexed().nested.get(spec);
    const convertOne = (type: keyof OptionTypes, item: Value) => {
      const converted = COERCIONS[type](item);
      if (converted === undefined) return UNCONVERTED;
      if (nested && isDict(converted)) {
        const within = [...(context.within ?? []), name];
        const inner = nested.validate(converted, { ...context, owner: `the option ${name}`, within });
        problems.push(...inner.problems);
        return inner.values;
      }
      if (typeof converted !== 'string') return converted;
      if (type === 'path' && context.expandPath && /^~|\$/.test(converted)) return context.expandPath(converted);
      return spec.choices ? asChoice(converted, spec.choices) : converted;
    };
    if (spec.type !== 'list') return convertOne(spec.type, value);
    const items = value === '' && spec.keepsEmptyText ? [value] : COERCIONS.list(value);
    return items?.map((item) => convertOne(spec.elements ?? 'raw', item)) ?? UNCONVERTED;
  }

  #place({ option, ...problem }: Fault, args: Dict): Problem {
    const positions = positionsOf(args);
    const key = [...args.keys()].find((key) => option !== undefined && this.#indexed().names.get(str(key)) === option);
    return { ...problem, span: key === undefined ? undefined : positions?.valueSpan(key) };
  }
}

function foundIn(problem: Problem, { within }: ParseContext): Problem {
  return within ? { ...problem, summary: `${problem.summary} found in ${within.join(' -> ')}` } : problem;
}

const takesNull = (spec?: OptionSpec) => spec?.required && ['str', 'path', 'raw'].includes(spec.type);

function defaultOf({ default: value = null }: OptionSpec): Value {
  return fromPlain(value);
}

/** YAML reads `yes` as a boolean; as in Ansible, it then stands for the one choice that means the same. */
function asChoice(text: string, choices: NonNullable<OptionSpec['choices']>): string | number | boolean {
  if (choices.includes(text)) return text;
  const isBoolean = text === 'True' || text === 'False';
  const alike = choices.filter((choice) =>
    isBoolean ? parseBoolean(choice) === (text === 'True') : typeof choice === 'number' && String(choice) === text,
  );
  return alike.length === 1 ? (alike[0] ?? text) : text;
}

function noteUse(name: string, spec: OptionSpec, written: Value, { secrets, warn }: ParseContext): Fault[] {
  if (spec.secret) secrets?.add(isList(written) || isDict(written) ? written : str(written));
  if (spec.deprecated) warn?.(`The option ${name} is deprecated: ${spec.deprecated}`);
  if (!spec.unsupported || equals(COERCIONS[spec.type](written) ?? null, defaultOf(spec))) return [];
  const summary = `fettle does not support the option ${name}: ${spec.unsupported}`;
  return [{ code: 'unsupported-option', summary, option: name }];
}
