import { FettleError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import type { Keywords, List, Value } from '../../values/value.ts';
import type { CallContext, Found, TemplateEffect, TemplateEnvironment, TemplateFunction } from '../model/contracts.ts';
import { Undefined } from '../model/undefined.ts';
import { type Extent, type Origin, spanOf, undefinedOrThrow } from './errors.ts';
import type { Evaluator } from './evaluator.ts';
import { effectGuard, remember, suspend } from './settle.ts';

export type PluginKind = 'filter' | 'test' | 'lookup';

/** Why a plugin could not be loaded, for the replay to learn. One that is missing may still come with a role. */
const failedLoads = new WeakMap<TemplateEnvironment, Map<string, unknown>>();

function loaded<Plugin>(environment: TemplateEnvironment, key: string, find: () => Found<Plugin>): Plugin | undefined {
  const failures = getOrAdd(failedLoads, environment, () => new Map());
  if (failures.has(key)) throw failures.get(key);
  const found = find();
  return found instanceof Promise ? suspend(found.catch((error) => failures.set(key, error))) : found;
}

function unknownPlugin(environment: TemplateEnvironment, kind: PluginKind, name: string): FettleError {
  const hint = didYouMean(name, environment.pluginNames(kind));
  return new FettleError({ code: `unknown-${kind}`, summary: `there is no ${kind} named '${name}'`, hint });
}

/** It is kept for later renders, so each call asks the site that makes it. */
function guarded<Result extends Value>(
  plugin: TemplateFunction<Result>,
  effect: TemplateEffect,
): TemplateFunction<Result> {
  return {
    ...plugin,
    call(input, args, keywords, site) {
      if (site instanceof CallSite) site.beforeEffect(effect);
      return plugin.call(input, args, keywords, site);
    },
  };
}

/** One call of a filter, test or global function, at one place in a template. */
export class CallSite implements CallContext {
  /** The arguments of the plugin that is running, by which a replay knows the call again. */
  #input: Value = null;
  #args: List | undefined;
  #keywords: Keywords | undefined;

  constructor(
    readonly templar: Evaluator,
    readonly origin: Origin,
    readonly extent: Extent,
  ) {}

  warn(code: string, summary: string, severity: 'warning' | 'deprecation' = 'warning'): void {
    this.templar.environment.report({ severity, code, summary, span: spanOf(this.origin, this.extent) });
  }

  conceal(secret: string): void {
    this.templar.environment.conceal?.(secret);
  }

  isVaulted(text: string): boolean {
    return this.templar.environment.isVaulted?.(text) ?? false;
  }

  wait<T>(start: () => T | Promise<T>): T {
    return this.remember('wait', [this.#input, this.#args ?? [], [...(this.#keywords ?? [])]], () => {
      effectGuard()?.({ kind: 'notice', name: 'wait' });
      return start();
    });
  }

  /** Gives a replay the answer that this call gave the first time. */
  remember<T>(what: string, args: Value, make: () => T | Promise<T>): T {
    const { origin } = this;
    this.templar.scope.noteUnsteady?.(what);
    const source = 'path' in origin ? origin.path : origin.span?.start;
    // One variable's template runs once for each host when `hostvars` is walked.
    const host = this.templar.scope.get('inventory_hostname');
    return remember(`${what} ${source} ${this.extent.colno} ${typeof host === 'string' ? host : ''}`, args, make);
  }

  exists(kind: 'filter' | 'test', name: string): boolean {
    return this.templar.environment[kind](name) !== undefined;
  }

  findFilter(name: string): TemplateFunction<Value> {
    const { environment } = this.templar;
    const filter = this.#find('filter', name, () => environment.filter(name));
    if (filter) return filter;
    const test = this.#find('test', name, () => environment.test(name));
    if (!test) throw unknownPlugin(environment, 'filter', name);
    return {
      ...test,
      call: (input, args, keywords, context) => {
        const summary = `'${name}' is a test, not a filter: write \`is ${name}\` instead of \`| ${name}\``;
        context.warn('test-as-filter', summary);
        return test.call(input, args, keywords, context);
      },
    };
  }

  findTest(name: string): TemplateFunction<boolean> {
    const { environment } = this.templar;
    const test = this.#find('test', name, () => environment.test(name));
    if (!test) throw unknownPlugin(environment, 'test', name);
    return test;
  }

  findLookup(name: string) {
    const { environment } = this.templar;
    if (environment.wouldLoad?.('lookup', name)) this.beforeEffect({ kind: 'lookup', name });
    const lookup = loaded(environment, `lookup ${name}`, () => environment.lookup(name));
    if (!lookup) throw unknownPlugin(environment, 'lookup', name);
    return lookup;
  }

  beforeEffect(effect: TemplateEffect): void {
    this.templar.scope.noteUnsteady?.();
    (effectGuard() ?? this.templar.scope.beforeEffect)?.(effect);
  }

  /** Nothing is known of what a user's own filter or test does, when it is loaded or when it is called. */
  #find<Result extends Value>(kind: 'filter' | 'test', name: string, find: () => Found<TemplateFunction<Result>>) {
    const { environment } = this.templar;
    if (environment.wouldLoad?.(kind, name)) this.beforeEffect({ kind, name });
    const plugin = loaded(environment, `${kind} ${name}`, find);
    return plugin && environment.isUsersOwn?.(plugin) ? guarded(plugin, { kind, name }) : plugin;
  }

  apply(plugin: TemplateFunction<Value>, input: Value, args: List, keywords: Keywords): Value {
    checkpoint(32);
    if (!plugin.acceptsUndefined) {
      const missing = input instanceof Undefined ? input : firstUndefined(args, keywords);
      if (missing) return missing;
    }
    this.#input = input;
    this.#args = args;
    this.#keywords = keywords;
    if (!plugin.volatile) return plugin.call(input, args, keywords, this);
    return this.remember('volatile', [input, args], () => plugin.call(input, args, keywords, this));
  }

  /** `map` and `select` ask for the same plugin for every item. */
  #last: { key: string; plugin: TemplateFunction<Value> } | undefined;

  filter(name: string, input: Value, args: List, keywords: Keywords): Value {
    if (this.#last?.key !== name) this.#last = { key: name, plugin: this.findFilter(name) };
    try {
      return this.apply(this.#last.plugin, input, args, keywords);
    } catch (error) {
      return undefinedOrThrow(error);
    }
  }

  #lastTest: { key: string; plugin: TemplateFunction<Value> } | undefined;

  test(name: string, input: Value, args: List, keywords: Keywords): boolean {
    if (this.#lastTest?.key !== name) this.#lastTest = { key: name, plugin: this.findTest(name) };
    const result = this.apply(this.#lastTest.plugin, input, args, keywords);
    return result instanceof Undefined ? result.fail() : Boolean(result);
  }
}

export function firstUndefined(args: List, keywords: Keywords): Undefined | undefined {
  for (const value of args) if (value instanceof Undefined) return value;
  if (keywords.size > 0) for (const value of keywords.values()) if (value instanceof Undefined) return value;
  return undefined;
}
