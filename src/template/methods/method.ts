import { type Keywords, type List, PyObject, type Value } from '../../values/value.ts';
import { type Bound, bindArguments, binderOf, type Signature } from '../model/parameters.ts';

export type Method<Self> = (self: Self, args: List, keywords: Keywords) => Value;
export type Methods<Self> = ReadonlyMap<string, Method<Self>>;

/** Gives the function that defines methods on `Self`. */
export function methodsOn<Self>() {
  return <S extends Signature>(signature: S, run: (self: Self, args: Bound<S>) => Value): Method<Self> => {
    const bind = binderOf(signature);
    return (self, args, keywords) => run(self, bind(args, keywords));
  };
}

export const methodTable = <Self>(methods: Record<string, Method<Self>>): Methods<Self> =>
  new Map(Object.entries(methods));

/** What a method that only changes its object returns. */
export const none = (_effect: unknown): null => null;

/** A function as a value: a global, or a method with its object. */
export class Builtin extends PyObject {
  readonly typeName = 'builtin_function_or_method';

  constructor(
    readonly name: string,
    override readonly call: (args: List, keywords: Keywords) => Value,
  ) {
    super();
  }

  repr(): string {
    return `<built-in method ${this.name}>`;
  }
}

export function builtin<S extends Signature>(name: string, signature: S, run: (args: Bound<S>) => Value): Builtin {
  return new Builtin(name, (args, keywords) => run(bindArguments(signature, args, keywords)));
}

export function bindMethod<Self>(methods: Methods<Self>, self: Self, name: string): Builtin | undefined {
  const method = methods.get(name);
  return method && new Builtin(name, (args, keywords) => method(self, args, keywords));
}
