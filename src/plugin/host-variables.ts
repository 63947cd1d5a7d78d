import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Templar } from '../template/model/contracts.ts';
import { parseBoolean } from '../values/boolean.ts';
import { repr, str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';

const NAMED_LIKE_A_SECRET =
  /(pass|password|passphrase|token|secret|secret_(access_)?key|api_key|private_key|session_key)$/;

/** The variables that say how a host is reached. Of several names the last that is set wins, as in Ansible. */
export class HostVariables {
  constructor(
    private readonly templar: Templar,
    private readonly secrets: Secrets,
  ) {}

  text(...names: string[]): string | undefined {
    return this.#read(names, 'text', (value) => (isDict(value) || isList(value) ? undefined : str(value)));
  }

  /** Like `text`, and the value is kept out of all output. */
  secret(...names: string[]): string | undefined {
    const secret = this.#read(names, 'text', str);
    if (secret) this.secrets.add(secret);
    return secret;
  }

  flag(...names: string[]): boolean | undefined {
    return this.#read(names, 'true or false', parseBoolean);
  }

  integer(...names: string[]): number | undefined {
    return this.#read(names, 'a whole number', (value) => (/^\s*\d+\s*$/.test(str(value)) ? Number(value) : undefined));
  }

  /** A list, or text with commas. */
  list(...names: string[]): string[] | undefined {
    return this.#read(names, 'a list', (value) => (isList(value) ? value.map(str) : str(value).split(/\s*,\s*/)));
  }

  /** A dict of text, such as environment variables. */
  table(...names: string[]): Record<string, string> | undefined {
    return this.#read(names, 'a dict', (value) =>
      isDict(value) ? Object.fromEntries(Array.from(value, ([key, item]) => [str(key), str(item)])) : undefined,
    );
  }

  /** Those of them that are set, whatever their types. What is named like a secret is kept out of all output. */
  values(names: readonly string[]): Dict {
    const values: Dict = new Map();
    for (const name of names) {
      const value = this.templar.variable(name) ?? null;
      if (value !== null) values.set(name, value);
      if (NAMED_LIKE_A_SECRET.test(name)) this.secrets.add(value);
    }
    return values;
  }

  /** The names of all that start so. It looks at every variable of the host. */
  startingWith(prefix: string): string[] {
    return [...this.templar.scope.names()].filter((name) => name.startsWith(prefix));
  }

  /** The other methods take null for "not set". */
  isNull(name: string): boolean {
    return this.templar.variable(name) === null;
  }

  #read<T>(names: readonly string[], expected: string, convert: (value: Value) => T | undefined): T | undefined {
    for (const name of names.toReversed()) {
      const value = this.templar.variable(name);
      if (value === undefined || value === null) continue;
      const converted = convert(value);
      if (converted !== undefined) return converted;
      throw new FettleError({ code: 'bad-host-variable', summary: `${name} must be ${expected}, not ${repr(value)}` });
    }
    return undefined;
  }
}
