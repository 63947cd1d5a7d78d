// The filters, tests and warnings that were different before 2.19.

import { FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { toList } from '../../values/expect.ts';
import { repr } from '../../values/repr.ts';
import type { List, Value } from '../../values/value.ts';
import type { FilterPlugin, Found, Lookup, TemplateEnvironment, TestPlugin } from '../model/contracts.ts';
import { Undefined } from '../model/undefined.ts';
import { FilterTexts } from './filter-texts.ts';

export interface OldRules {
  /** The `jinja2_native` setting. */
  readonly isNative: boolean;
  /** What the version does not have yet: a filter or test, or a filter's option as `filter(option)`. */
  lacks(name: string): boolean;
  /** A plugin's name without the prefix of Ansible's own collection. */
  coreName(name: string): string;
}

export interface OldEnvironment extends TemplateEnvironment, OldRules {
  /** The value of `omit`. */
  readonly omit: string;
  readonly texts: FilterTexts;
}

const words = (text: string) => new Set(text.split(' '));

/** Their result is never read as a list or dict. */
const TEXT_FILTERS = words('string to_json to_nice_json to_yaml to_nice_yaml');
/** They hand on a value that they were given. */
const CHOOSING_FILTERS = words('d default ternary mandatory first last random extract min max');
const FILTERS_THAT_PASS_UNDEFINED = words('attr from_yaml from_yaml_all');
const FILTERS_THAT_PASS_NONE = words('bool from_yaml_all');
const TESTS_FALSE_FOR_UNDEFINED = words('none string mapping sequence number integer float boolean true false sameas');
/** These forms were right, so they get no warning. */
const NEWER_WARNINGS = words('non-boolean-conditional empty-conditional bool-coercion class-name');

export function oldEnvironment(environment: TemplateEnvironment, rules: OldRules, omit: string): OldEnvironment {
  const texts = new FilterTexts();
  const adapting = <Plugin extends object>(
    kind: 'filter' | 'test',
    find: (name: string) => Found<Plugin>,
    adapt: (plugin: Plugin, name: string) => Plugin,
  ) => {
    const adapted = new Map<string, Plugin>();
    return (name: string): Found<Plugin> => {
      const short = rules.coreName(name);
      const found = find(name);
      // What is still loading is asked for again.
      if (!found || found instanceof Promise || environment.isUsersOwn?.(found)) return found;
      if (rules.lacks(short) || rules.lacks(name)) throw tooNew(`the ${kind} '${name}'`);
      return getOrAdd(adapted, name, () => adapt(found, short));
    };
  };
  return {
    ...environment,
    ...rules,
    omit,
    texts,
    refusesBrokenConditionals: false,
    filter: adapting('filter', environment.filter, (filter, name) => oldFilter(filter, name, texts, rules)),
    test: adapting('test', environment.test, oldTest),
    lookup(name) {
      const found = environment.lookup(name);
      return found && !(found instanceof Promise) && rules.coreName(name) === 'vars' ? oldVarsLookup(found) : found;
    },
    report(diagnostic) {
      if (!NEWER_WARNINGS.has(diagnostic.code)) environment.report(diagnostic);
    },
  };
}

function oldFilter(filter: FilterPlugin, name: string, texts: FilterTexts, rules: OldRules): FilterPlugin {
  const [givesText, chooses] = [TEXT_FILTERS.has(name), CHOOSING_FILTERS.has(name)];
  return {
    ...filter,
    acceptsUndefined: true,
    call(input, args, keywords, context) {
      if (input instanceof Undefined && name === 'type_debug') return 'AnsibleUndefined';
      if (input === null && FILTERS_THAT_PASS_NONE.has(name)) return input;
      if (!filter.acceptsUndefined) {
        if (input instanceof Undefined) return FILTERS_THAT_PASS_UNDEFINED.has(name) ? input : failTemplate(input);
        const missing = [...args, ...keywords.values()].find((value) => value instanceof Undefined);
        if (missing) return missing;
      }
      for (const option of keywords.keys()) if (rules.lacks(`${name}(${option})`)) throw tooNew(`'${option}'`);
      // An undefined item matters only to what reads it.
      if (name === 'list') return [...toList(input)];
      const result = filter.call(input, args, keywords, context);
      if (givesText) texts.noteText(result);
      else if (!chooses && typeof result === 'string') texts.noteOther(result);
      return result;
    },
  };
}

function oldTest(test: TestPlugin, name: string): TestPlugin {
  if (name === 'filter' || name === 'test') {
    return { ...test, call: (input, ...rest) => test.call(input, ...rest) || failUnknown(name, input) };
  }
  if (!TESTS_FALSE_FOR_UNDEFINED.has(name)) return test;
  return {
    ...test,
    acceptsUndefined: true,
    call: (input, ...rest) => !(input instanceof Undefined) && test.call(input, ...rest),
  };
}

function oldVarsLookup(lookup: Lookup): Lookup {
  const checked = (results: List) => results.map((item) => (item instanceof Undefined ? failTemplate(item) : item));
  return {
    ...lookup,
    call(...args) {
      const results = lookup.call(...args);
      return results instanceof Promise ? results.then(checked) : checked(results);
    },
  };
}

function failUnknown(kind: string, name: Value): never {
  const summary = `there is no ${kind} named ${repr(name)}, and before Ansible 2.19 asking for one is an error`;
  throw new FettleError({ code: `unknown-${kind}`, summary });
}

function tooNew(what: string): FettleError {
  const summary = `${what} is newer than the version of Ansible that this run follows`;
  return new FettleError({ code: 'newer-than-version', summary, hint: 'to use it, set a later ansible_version' });
}

/** A `default` further on in the same template does not excuse it, though one in a template that reads this one does. */
function failTemplate({ problem }: Undefined): never {
  throw new FettleError(problem);
}
