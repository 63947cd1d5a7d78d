import { FettleError, type Problem, type SourceFile } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { PluginRegistry } from '../../loader/registry.ts';
import { checkSyntax } from '../../template/inspect.ts';
import type { RenderFileOptions } from '../../template/model/contracts.ts';
import { Deferred, Vaulted } from '../../values/deferred.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import type { Findings } from './findings.ts';

/** The templates and expressions in a value, at any depth. Anchors can put one list in many places. */
export function templatesIn(value: Value, seen = new Set<Value>()): Deferred[] {
  if (value instanceof Deferred) return value instanceof Vaulted ? [] : [value];
  if (!(isList(value) || isDict(value)) || seen.has(value)) return [];
  seen.add(value);
  return [...value.values()].flatMap((item) => templatesIn(item, seen));
}

/** Compiles templates without running them. */
export class TemplateChecks {
  /** Every word of the templates checked so far: a variable that is not among them is probably not used. */
  readonly #words = new Set<string>();
  readonly #variables = new Set<Dict>();

  constructor(private readonly plugins: PluginRegistry) {}

  /** A syntax error, or else each filter, test and lookup that does not exist. */
  problemsOf(source: Deferred | SourceFile, options?: RenderFileOptions): Problem[] {
    for (const word of ('path' in source ? source.text : source.source).match(/\w+/g) ?? []) this.#words.add(word);
    try {
      const missing = checkSyntax(source, options).filter(({ kind, name }) => !this.plugins.has(kind, name));
      return missing.map(({ kind, name, span }) => ({
        code: `unknown-${kind}`,
        summary: `there is no ${kind} named "${name}"`,
        span,
        hint: didYouMean(name, this.plugins.names(kind)),
      }));
    } catch (error) {
      if (error instanceof FettleError) return [error.diagnostic];
      throw error;
    }
  }

  addVariables(variables: Dict): void {
    this.#variables.add(variables);
  }

  /** Comes last, since a variable is rendered only where it is used. */
  checkVariables(findings: Findings): void {
    const definitions = [...this.#variables].flatMap((variables) => [...variables]);
    const checked = definitions.map(([name, value]) => ({
      name: String(name),
      problems: templatesIn(value).flatMap((template) => this.problemsOf(template)),
    }));
    for (const { name, problems } of checked) {
      for (const problem of problems) {
        if (this.#words.has(name) || name.startsWith('ansible_')) findings.add(problem, 'conditional');
        else findings.warn(problem, `if ${name} is used`);
      }
    }
  }
}
