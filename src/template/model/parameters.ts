import { FettleError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { Keywords, List, Value } from '../../values/value.ts';

/** Checks or converts an argument: `expectString`, `expectInt`, `str`, `isTruthy`, `anyValue`, or your own. */
export type Convert<T> = (value: Value) => T;

/** A bare conversion is a required parameter. */
export type Parameter<T> =
  | Convert<T>
  | { readonly kind: 'optional'; readonly convert: Convert<T>; readonly fallback: T }
  | { readonly kind: 'rest'; readonly collect: (args: List) => T }
  | { readonly kind: 'keywords'; readonly collect: (keywords: Keywords) => T };

/** Parameters in positional order, under the names that keyword arguments use. */
export type Signature = Readonly<Record<string, Parameter<unknown>>>;

export type Bound<S extends Signature> = { [Name in keyof S]: S[Name] extends Parameter<infer T> ? T : never };

/** A parameter that may be left out. Without a default it is then undefined, as it is for `none`. */
export function optional<T>(convert: Convert<T>): Parameter<T | undefined>;
export function optional<T>(convert: Convert<T>, fallback: NoInfer<T>): Parameter<T>;
export function optional<T>(convert: Convert<T>, fallback?: T): Parameter<T | undefined> {
  if (fallback !== undefined) return { kind: 'optional', convert, fallback };
  return { kind: 'optional', convert: (value) => (value === null ? undefined : convert(value)), fallback };
}

/** Python's `*args`. Parameters after it can only be given by name. */
export function restArguments<T>(convert: Convert<T>): Parameter<T[]> {
  return { kind: 'rest', collect: (args) => args.map((value) => convert(value)) };
}

/** Python's `**kwargs`: the keyword arguments that no other parameter takes. */
export const restKeywords: Parameter<Keywords> = { kind: 'keywords', collect: (keywords) => keywords };

export const NO_KEYWORDS: Keywords = new Map();

export function argumentError(summary: string, hint?: string): FettleError {
  return new FettleError({ code: 'invalid-arguments', summary, hint });
}

/** Matches a call's arguments to `signature` as Python does. */
export function bindArguments<S extends Signature>(signature: S, args: List, keywords: Keywords): Bound<S> {
  const bound: Record<string, unknown> = {};
  let position = 0;
  let unclaimed = keywords.size;
  for (const name in signature) {
    const parameter: Parameter<unknown> = signature[name] as S[string];
    if (typeof parameter === 'function' || parameter.kind === 'optional') {
      const named = keywords.get(name);
      const placed = args[position++];
      if (named !== undefined && placed !== undefined) throw argumentError(`the argument '${name}' is given twice`);
      if (named !== undefined) unclaimed--;
      bound[name] = bindOne(name, parameter, placed === undefined ? named : placed);
    } else if (parameter.kind === 'rest') {
      bound[name] = parameter.collect(args.slice(position));
      position = Math.max(position, args.length);
    } else {
      bound[name] = parameter.collect(unclaimed > 0 ? otherKeywords(signature, keywords) : NO_KEYWORDS);
      unclaimed = Number.NEGATIVE_INFINITY;
    }
  }
  if (args.length > position) throw argumentError(`takes at most ${position} argument(s), but got ${args.length}`);
  if (unclaimed > 0) throw unknownKeyword(signature, keywords);
  return bound as Bound<S>;
}

/** `bindArguments` for a function that is called often. Constant arguments arrive as the same objects each time. */
export function binderOf<S extends Signature>(signature: S): (args: List, keywords: Keywords) => Bound<S> {
  let last: { args: List; keywords: Keywords; bound: Bound<S> } | undefined;
  return (args, keywords) => {
    if (last?.args !== args || last.keywords !== keywords) {
      last = { args, keywords, bound: bindArguments(signature, args, keywords) };
    }
    return last.bound;
  };
}

type Single = Exclude<Parameter<unknown>, { kind: 'rest' | 'keywords' }>;

function bindOne(name: string, parameter: Single, value: Value | undefined): unknown {
  if (value === undefined) {
    if (typeof parameter === 'function') throw argumentError(`the argument '${name}' is missing`);
    return parameter.fallback;
  }
  try {
    return typeof parameter === 'function' ? parameter(value) : parameter.convert(value);
  } catch (error) {
    if (!(error instanceof FettleError) || error.code !== 'invalid-value' || error.diagnostic.span) throw error;
    throw argumentError(`the argument '${name}': ${error.message}`, error.diagnostic.hint);
  }
}

function keywordNames(signature: Signature): string[] {
  return Object.entries(signature)
    .filter(([, parameter]) => typeof parameter === 'function' || parameter.kind === 'optional')
    .map(([name]) => name);
}

function otherKeywords(signature: Signature, keywords: Keywords): Keywords {
  const known = keywordNames(signature);
  return new Map([...keywords].filter(([name]) => !known.includes(name)));
}

function unknownKeyword(signature: Signature, keywords: Keywords): FettleError {
  const known = keywordNames(signature);
  const [name = ''] = otherKeywords(signature, keywords).keys();
  const choices = known.length > 0 ? `its arguments are ${known.join(', ')}` : undefined;
  return argumentError(`there is no argument '${name}'`, didYouMean(name, known) ?? choices);
}
