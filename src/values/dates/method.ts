import { valueError } from '../expect.ts';
import { type Keywords, type List, PyObject, type Value } from '../value.ts';

export type Arguments = Readonly<Record<string, Value | undefined>>;

/** A method of a date or duration. All its parameters are optional; `names` gives their order. */
export class DateMethod extends PyObject {
  readonly typeName = 'builtin_function_or_method';

  constructor(
    private readonly run: (args: Arguments) => Value,
    private readonly names: readonly string[] = [],
  ) {
    super();
  }

  repr(): string {
    return '<built-in method>';
  }

  override call(args: List, keywords: Keywords): Value {
    const unknown = [...keywords.keys()].find((name) => !this.names.includes(name));
    if (unknown !== undefined) throw valueError(`the method has no argument '${unknown}'`);
    if (args.length > this.names.length) throw valueError(`the method takes at most ${this.names.length} argument(s)`);
    return this.run(Object.fromEntries([...args.map((value, index) => [this.names[index], value]), ...keywords]));
  }
}
