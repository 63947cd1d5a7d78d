import type { ErrorObject } from 'ajv';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { repr, str } from '../../values/repr.ts';
import { typeName, type Value } from '../../values/value.ts';
import type { OptionRules, OptionSpec } from './spec.ts';

// Where playbooks are known to match on Ansible's message, the summary keeps its key words.

/** A problem before it has a place. */
export interface Fault {
  readonly code: string;
  readonly summary: string;
  readonly hint?: string;
  /** The option whose value is wrong. */
  readonly option?: string;
}

export function unknownOption(key: string, owner: string, known: readonly string[]): Fault {
  const listing = known.length > 0 ? `its options are ${known.toSorted().join(', ')}` : 'it has no options';
  if (key === '_raw_params') {
    return { code: 'free-form', summary: `${owner} takes only name=value options, not free text`, hint: listing };
  }
  return {
    code: 'unknown-option',
    summary: `${owner} has no option "${key}"`,
    hint: didYouMean(key, known) ?? listing,
  };
}

export function missingOptions(names: readonly string[]): Fault[] {
  if (names.length === 0) return [];
  return [{ code: 'missing-option', summary: `missing required arguments: ${names.toSorted().join(', ')}` }];
}

/** The options that ajv found to be missing, and those whose value is none of the choices. */
export function readSchemaErrors(errors: readonly ErrorObject[]): { missing: string[]; unlisted: Set<string> } {
  const nameIn = (path: string) => (path.split('/')[1] ?? '').replaceAll('~1', '/').replaceAll('~0', '~');
  return {
    missing: errors.filter(({ keyword }) => keyword === 'required').map(({ params }) => params.missingProperty),
    unlisted: new Set(
      errors.filter(({ keyword }) => keyword === 'enum').map(({ instancePath }) => nameIn(instancePath)),
    ),
  };
}

export function badChoice(option: string, { type, choices = [], secret }: OptionSpec, value: Value): Fault {
  const names = choices.map(str);
  const howMany = type === 'list' ? 'one or more' : 'one';
  const summary = `value of ${option} must be ${howMany} of: ${names.join(', ')}`;
  if (secret) return { code: 'invalid-choice', option, summary };
  const hint = didYouMean(str(value), names);
  return { code: 'invalid-choice', option, summary: `${summary}, got: ${str(value)}`, hint };
}

const LONGEST_SHOWN = 80;

/** `index` is that of a list's item. */
export function badType(option: string, spec: OptionSpec, value: Value, index?: number): Fault {
  const text = repr(value);
  const shown = spec.secret || text.length > LONGEST_SHOWN ? '' : ` ${text}`;
  const summary =
    index === undefined
      ? `argument '${option}' is of type ${typeName(value)} and we were unable to convert${shown} to ${spec.type}`
      : `item ${index + 1} of argument '${option}' cannot be converted to ${spec.elements}`;
  return { code: 'invalid-option', option, summary, hint: spec.type === 'bool' ? 'use true or false' : undefined };
}

/** Defaults count as given for every rule but `mutuallyExclusive`. */
export function ruleFaults(
  rules: OptionRules,
  given: ReadonlyMap<string, Value>,
  values: Readonly<Record<string, unknown>>,
): Fault[] {
  const faults: Fault[] = [];
  const broken = (summary: string, option?: string) => faults.push({ code: 'option-rule', summary, option });
  const isSet = (name: string) => Object.hasOwn(values, name);
  for (const names of rules.mutuallyExclusive ?? []) {
    const [, second] = names.filter((name) => given.has(name));
    if (second) broken(`parameters are mutually exclusive: ${names.join('|')}`, second);
  }
  for (const names of rules.requiredTogether ?? []) {
    if (names.some(isSet) && !names.every(isSet)) broken(`parameters are required together: ${names.join(', ')}`);
  }
  for (const names of rules.requiredOneOf ?? []) {
    if (!names.some(isSet)) broken(`one of the following is required: ${names.join(', ')}`);
  }
  for (const [name, value, needed, howMany = 'all'] of rules.requiredIf ?? []) {
    if (values[name] !== value || (howMany === 'any' ? needed.some(isSet) : needed.every(isSet))) continue;
    const missing = needed.filter((other) => !isSet(other)).join(', ');
    broken(`${name} is ${str(value)} but ${howMany} of the following are missing: ${missing}`, name);
  }
  for (const [name, needed = []] of Object.entries(rules.requiredBy ?? {})) {
    const missing = isSet(name) ? needed.filter((other) => !isSet(other)) : [];
    if (missing.length > 0) broken(`missing parameter(s) required by '${name}': ${missing.join(', ')}`, name);
  }
  return faults;
}
