import { FettleError, type Problem, type SourceFile, type Span } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import type { PluginRegistry } from '../../loader/registry.ts';
import { checkSyntax } from '../../template/inspect.ts';
import type { RenderFileOptions } from '../../template/model/contracts.ts';
import { Deferred, Vaulted } from '../../values/deferred.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { type Reach, unless } from '../outline/reach.ts';
import type { Findings } from './findings.ts';

/** The templates and expressions in a value, at any depth. Anchors can put one list in many places. */
export function templatesIn(value: Value, seen = new Set<Value>()): Deferred[] {
  if (value instanceof Deferred) return value instanceof Vaulted ? [] : [value];
  if (!(isList(value) || isDict(value)) || seen.has(value)) return [];
  seen.add(value);
  return [...value.values()].flatMap((item) => templatesIn(item, seen));
}

/** A filter, test or lookup is needed only when its part of the template runs. */
function mayBePassedBy({ code, span }: Pick<Problem, 'code' | 'span'>): boolean {
  if (!span || !code.startsWith('unknown-')) return false;
  const { text } = span.file;
  const before = text.slice(0, span.start);
  const count = (tags: RegExp) => before.match(tags)?.length ?? 0;
  const line = text.slice(before.lastIndexOf('\n') + 1).split('\n', 1)[0] ?? '';
  return count(/\{%[-+]?\s*(if|for|macro)\b/g) > count(/\{%[-+]?\s*end(if|for|macro)\b/g) || / (if|and|or) /.test(line);
}

const wordsOf = (source: Deferred | SourceFile) => ('path' in source ? source.text : source.source).match(/\w+/g) ?? [];

/** Compiles templates without running them. */
export class TemplateChecks {
  /** Every word of the templates that a run is sure to render: a variable that is not among them may never be used. */
  readonly #words = new Set<string>();
  readonly #variables = new Set<Dict>();
  readonly #ownPlugins: (ReturnType<typeof checkSyntax>[number] & { reach: Reach })[] = [];

  constructor(
    private readonly plugins: PluginRegistry,
    private readonly findings: Findings,
  ) {}

  /** `near` is the place for a problem that has none of its own. */
  check(
    source: Deferred | SourceFile,
    reach: Reach,
    { options, near }: { options?: RenderFileOptions; near?: Span } = {},
  ): void {
    if (reach === 'sure') for (const word of wordsOf(source)) this.#words.add(word);
    for (const problem of this.#problemsOf(source, options, reach)) {
      this.findings.add({ ...problem, span: problem.span ?? near }, unless(mayBePassedBy(problem), reach));
    }
  }

  /** A syntax error, or else each filter, test and lookup that does not exist. */
  #problemsOf(source: Deferred | SourceFile, options?: RenderFileOptions, reach: Reach = 'conditional'): Problem[] {
    try {
      const used = checkSyntax(source, options);
      const missing = used.filter(({ kind, name }) => !this.plugins.has(kind, name));
      for (const use of used) if (this.plugins.fileOf(use.kind, use.name)) this.#ownPlugins.push({ ...use, reach });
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

  /** Loads the filters, tests and lookups that are not built in. */
  async checkPlugins(): Promise<void> {
    for (const { kind, name, span, reach } of this.#ownPlugins) {
      await this.plugins.require(kind, name, span).catch((error) => {
        this.findings.addError(error, unless(mayBePassedBy({ code: `unknown-${kind}`, span }), reach), span);
      });
    }
  }

  addVariables(variables: Dict): void {
    this.#variables.add(variables);
  }

  /** Comes last, since a variable is rendered only where it is used. */
  checkVariables(): void {
    const definitions = [...this.#variables].flatMap((variables) => [...variables]);
    for (const [key, value] of definitions) {
      const name = String(key);
      for (const problem of templatesIn(value).flatMap((template) => this.#problemsOf(template))) {
        const isUsed = this.#words.has(name) || name.startsWith('ansible_');
        const mayBeOverridden = definitions.some(([other, rival]) => other === key && rival !== value);
        if (isUsed && !mayBeOverridden && !mayBePassedBy(problem)) this.findings.add(problem, 'sure');
        else this.findings.warn(problem, `if this value of ${name} is used`);
      }
    }
  }
}
