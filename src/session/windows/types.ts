// A process can never forget a .NET type, so code that would define one a second time needs a new PowerShell.
import { getOrAdd } from '../../helpers/memoize.ts';
import type { PowerShellSource } from './source.ts';

/** C# utilities, which are compiled together, and the PowerShell utility that compiles them. */
export type CSharp = {
  readonly compiler: PowerShellSource;
  readonly sources: readonly PowerShellSource[];
};

/** What a request may compile. */
export interface Definitions {
  readonly utilities: readonly PowerShellSource[];
  /** The utilities that each of those uses. Types from separate compilations cannot be linked. */
  readonly uses: (utility: PowerShellSource) => readonly PowerShellSource[];
  /** PowerShell code, which may hold C# of its own. */
  readonly scripts: readonly string[];
}

const DECLARATION =
  /\bnamespace\s+([\w.]+)\s*[{;]|\b(?:class|struct|enum|interface)\s+(\w+)\s*[{:<]|(?:TypeAccelerator|Add-Type\b[^\n]*?)\s-Name\s+['"]?([\w.]+)/g;

/** The types in some C#, or in the C# that a script compiles. A name too many costs only time. */
export function typesIn(text: string): string[] {
  let namespace = '';
  return Array.from(text.matchAll(DECLARATION)).flatMap(([, opened, type, alias]) => {
    namespace = opened ?? namespace;
    return type ? [`${namespace}.${type}`.toLowerCase()] : alias ? [alias.toLowerCase()] : [];
  });
}

const COMPILES = /\bAdd-(CSharp)?Type\b/i;

/** The types that one PowerShell may have been given. */
export class DefinedTypes {
  readonly #utilities = new Set<PowerShellSource>();
  /** By the text that defines them. */
  readonly #types = new Map<string, string[]>();
  readonly #names = new Set<string>();

  /** False if they clash with earlier ones. */
  add({ utilities, uses, scripts }: Definitions): boolean {
    const added = utilities.filter((utility) => !this.#utilities.has(utility));
    if (added.some((utility) => uses(utility).some((used) => this.#utilities.has(used)))) return false;
    const texts = [
      ...added.map(({ text }) => text),
      ...scripts.filter((text) => !this.#types.has(text) && COMPILES.test(text)),
    ];
    const names = texts.flatMap((text) => getOrAdd(this.#types, text, () => typesIn(text)));
    if (names.some((name) => this.#names.has(name))) return false;
    for (const name of names) this.#names.add(name);
    for (const utility of added) this.#utilities.add(utility);
    return true;
  }
}
