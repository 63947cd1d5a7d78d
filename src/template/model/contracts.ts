import type { Problem, Report, SourceFile, Span } from '../../diagnostics/diagnostic.ts';
import type { Limit } from '../../pacing/pacer.ts';
import type { Expression, Template, Vaulted } from '../../values/deferred.ts';
import type { Dict, Keywords, List, Value } from '../../values/value.ts';

/**
 * What may have an effect in a template: a lookup that does not declare `readsAhead`, and a user's own filter or test.
 * A `notice` changes nothing that a task can read, but must not come before its turn: a new warning, secrets that are
 * masked from then on, the loading of a user's plugin, or slow work.
 */
export interface TemplateEffect {
  readonly kind: 'lookup' | 'filter' | 'test' | 'notice';
  readonly name: string;
  /** A lookup's terms and options, once it is called. They may be secret. */
  readonly args?: Value;
}

export type BeforeEffect = (effect: TemplateEffect) => void;

/** The variables that a template can see. */
export interface Scope {
  /** The value as it was defined: it may hold templates, which the templar renders as they are reached. */
  get(name: string): Value | undefined;
  names(): Iterable<string>;
  /** It may throw, to stop the effect. */
  readonly beforeEffect?: BeforeEffect;
  /** Hears of a call that may answer differently another time: a lookup, chance, the clock or a user's own code. */
  readonly noteUnsteady?: (what?: string) => void;
  /** What ends a render that takes long. */
  readonly limit?: Limit;
}

/**
 * Renders against one scope. Every method is synchronous. One that meets something slow (a lookup, a plugin that is
 * not loaded yet) throws a suspension, so calls belong inside `settle`.
 */
export interface Templar {
  readonly scope: Scope;
  /**
   * Runs `work`, and runs it again after each suspension with the awaited answer remembered. `work` must therefore
   * have no side effects, and must not swallow errors other than FettleError. No promise is made unless it suspends.
   */
  settle<T>(work: () => T): T | Promise<T>;
  /** Plain data all the way down, with `omit` entries dropped. Undefined when the value itself is `omit`. */
  render(value: Value): Value | undefined;
  /** As `render`, for the list of a loop, whose items keep their `omit` entries before Ansible 2.19. */
  renderItems(value: Value): Value | undefined;
  /** As `render`, but what is undefined is shown in its place and listed: for `debug: var=` and the names of tasks. */
  preview(value: Value): { value: Value | undefined; problems: Problem[] };
  /** A variable, rendered; undefined when it is not set or is `omit`. */
  variable(name: string): Value | undefined;
  /** A `when`, `until` or `that`. */
  condition(test: Expression | Template): boolean;
  /** A template file, as text. */
  renderFile(file: SourceFile, options?: RenderFileOptions): string;
  /** The same, but a file that is one expression gives its value, and an empty one gives null. */
  evaluateFile(file: SourceFile, options?: RenderFileOptions): Value;
  /** The scope's variables as a dict that renders each as it is read: one host's entry in `hostvars`. */
  view(): Dict;
  /** A templar that also sees `variables`. */
  with(variables: Dict): Templar;
  /** Runs a lookup plugin on terms that are not rendered yet, as `with_<name>` does. */
  query(name: string, terms: Value, span?: Span): List;
}

export interface RenderFileOptions {
  /** Where `include`, `import` and `extends` look. */
  readonly searchPath?: readonly string[];
  /** Before Ansible 2.19: whether `evaluateFile` reads the text as data, and by which rules. */
  readonly result?: 'text' | 'data' | 'native';
  readonly trimBlocks?: boolean;
  readonly lstripBlocks?: boolean;
  readonly newlineSequence?: string;
  readonly blockStart?: string;
  readonly blockEnd?: string;
  readonly variableStart?: string;
  readonly variableEnd?: string;
  readonly commentStart?: string;
  readonly commentEnd?: string;
}

/** What a filter or test may use besides its arguments. */
export interface CallContext {
  readonly templar: Templar;
  /** Warns once for the place in the source that made the call. */
  warn(code: string, summary: string, severity?: 'warning' | 'deprecation'): void;
  /** Keeps text that the call has decrypted out of the run's output. */
  conceal(secret: string): void;
  /** Whether an inline `!vault` value was decrypted to this text. */
  isVaulted(text: string): boolean;
  /** Suspends the render until `start` has answered; the replay of the same call gets the answer. */
  wait<T>(start: () => T | Promise<T>): T;
  exists(kind: 'filter' | 'test', name: string): boolean;
  /** Other filters and tests by name, for `map` and `select`. */
  filter(name: string, input: Value, args: List, keywords: Keywords): Value;
  test(name: string, input: Value, args: List, keywords: Keywords): boolean;
}

export interface TemplateFunction<Result extends Value> {
  /** Otherwise an undefined input or argument makes the result undefined, without a call. */
  readonly acceptsUndefined?: boolean;
  /** Its answer can differ between equal calls (chance, the clock), so a replay must be given the first one. */
  readonly volatile?: boolean;
  /** One sentence, for `fettle-doc`. */
  readonly doc?: string;
  call(input: Value, args: List, keywords: Keywords, context: CallContext): Result;
}

export type FilterPlugin = TemplateFunction<Value>;
export type TestPlugin = TemplateFunction<boolean>;

export interface LookupCaller {
  readonly templar: Templar;
  /** It is `with_<name>`, not `lookup()` or `query()`. */
  readonly inLoop: boolean;
  warn(message: string): void;
}

/** A lookup bound to its project. */
export interface Lookup {
  /** Terms that are undefined reach the plugin instead of failing the call, as `first_found` needs. */
  readonly acceptsUndefined?: boolean;
  readonly readsAhead?: boolean;
  call(terms: List, keywords: Keywords, caller: LookupCaller): List | Promise<List>;
}

/** A plugin, a promise of one that is still loading, or undefined when there is none by that name. */
export type Found<Plugin> = Plugin | undefined | Promise<Plugin | undefined>;

/** What templates need from the project around them. */
export interface TemplateEnvironment {
  filter(name: string): Found<FilterPlugin>;
  test(name: string): Found<TestPlugin>;
  lookup(name: string): Found<Lookup>;
  /** Whether finding this name would first run a user's file. */
  wouldLoad?(kind: 'filter' | 'test' | 'lookup', name: string): boolean;
  /** Whether a plugin comes from a user's file. */
  isUsersOwn?(plugin: object): boolean;
  /** For suggestions. */
  pluginNames(kind: 'filter' | 'test' | 'lookup'): Iterable<string>;
  decrypt(value: Vaulted): string;
  isVaulted?(text: string): boolean;
  conceal?(secret: string): void;
  /** Reads a template to include, once; undefined when there is no such file. */
  readTemplate(path: string): SourceFile | undefined;
  /** Whether the project's authors wrote exactly this string. Only then may a rendered string become an expression. */
  isAuthored(text: string): boolean;
  /** A conditional that is empty or gives no boolean is an error, and not a warning. */
  readonly refusesBrokenConditionals?: boolean;
  /** The `jinja2_extensions` setting. */
  readonly extensions: readonly string[];
  readonly report: Report;
  /** For scopes that have none of their own. */
  readonly limit?: Limit;
}
