import { type OptionRules, type OptionSpec, type OptionSpecs, Options, parseBoolean } from 'fettle/internal';
import {
  type Dict,
  defineAction,
  defineOptions,
  isDict,
  isList,
  ModuleFailure,
  str,
  toPlain,
  type Value,
} from 'fettle/plugin';
import { argumentErrors } from './argument-errors.ts';

const options = defineOptions({
  argument_spec: { type: 'dict', required: true, doc: "The options, written as in a role's meta/argument_specs.yml." },
  provided_arguments: { type: 'dict', doc: 'Values to check. The rest come from variables of the same names.' },
  validate_args_context: { type: 'dict', doc: 'A note of what is being checked. It is copied into the result.' },
});

export default defineAction({
  doc: 'Checks variables against a specification of arguments.',
  readsAhead: true,
  options,
  async run({ argument_spec, provided_arguments, validate_args_context = new Map() }, { templar, controller }) {
    const given: Dict = new Map();
    const specs = toSpecs(argument_spec);
    for (const name of Object.keys(specs)) {
      const value = await templar.settle(() => templar.variable(name));
      if (value !== undefined) given.set(name, value);
    }
    const isRole = validate_args_context.get('type') === 'role';
    for (const [name, value] of provided_arguments ?? []) given.set(name, value);
    const owner = isRole ? `the role ${str(validate_args_context.get('name') ?? '')}` : 'the spec';
    const checked = new Options(specs);
    const { problems } = checked.validate(given, { owner, secrets: controller.secrets, acceptsNull: true });
    if (problems.length === 0) return { msg: 'The arg spec validation passed', validate_args_context };
    const argument_errors = argumentErrors(checked, given);
    const fields = { argument_errors, argument_spec_data: argument_spec, validate_args_context };
    throw new ModuleFailure(
      `Validation of arguments failed:\n${problems.map(({ summary }) => summary).join('\n')}`,
      fields,
      problems[0]?.hint,
    );
  },
});

const TYPES = ['str', 'path', 'bool', 'int', 'float', 'bytes', 'bits', 'json', 'dict', 'list', 'raw'] as const;

function toType(written: Value, option: string): OptionSpec['type'] {
  const type = TYPES.find((name) => name === (written === 'jsonarg' ? 'json' : written));
  if (type) return type;
  throw new ModuleFailure(
    `the option ${option} has the unknown type ${str(written)}`,
    {},
    `the types are ${TYPES.join(', ')}`,
  );
}

function toSpecs(written: Dict): OptionSpecs {
  return Object.fromEntries(
    Array.from(written, ([name, spec]) => [str(name), toSpec(str(name), isDict(spec) ? spec : new Map())]),
  );
}

function toSpec(name: string, spec: Dict): OptionSpec {
  const [choices, aliases, nested, elements] = ['choices', 'aliases', 'options', 'elements'].map((key) =>
    spec.get(key),
  );
  const elementType = elements ? toType(elements, name) : undefined;
  const type = toType(spec.get('type') ?? 'str', name);
  const isText = (elementType ?? type) === 'str' || (elementType ?? type) === 'path';
  const allowed = isDict(choices) ? [...choices.keys()] : choices;
  const required = parseBoolean(spec.get('required') ?? false);
  // The nested options are then checked even when this one is not given.
  const appliesDefaults = !required && isDict(nested) && parseBoolean(spec.get('apply_defaults') ?? false);
  return {
    type,
    doc: '',
    required,
    default: appliesDefaults ? (spec.get('default') ?? (type === 'list' ? [new Map()] : new Map())) : undefined,
    secret: parseBoolean(spec.get('no_log') ?? false),
    elements: elementType === 'list' ? 'raw' : elementType,
    choices: isList(allowed)
      ? (allowed.map((choice) => (isText ? str(choice) : toPlain(choice))) as OptionSpec['choices'])
      : undefined,
    aliases: isList(aliases) ? aliases.map(str) : undefined,
    options: isDict(nested) ? toSpecs(nested) : undefined,
    rules: toRules(spec),
  };
}

function toRules(spec: Dict): OptionRules {
  const rule = (key: string) => (spec.get(key) ? toPlain(spec.get(key) ?? null) : undefined);
  const requiredIf = spec.get('required_if');
  const requiredBy = spec.get('required_by');
  return {
    mutuallyExclusive: rule('mutually_exclusive'),
    requiredTogether: rule('required_together'),
    requiredOneOf: rule('required_one_of'),
    requiredIf: isList(requiredIf)
      ? requiredIf
          .filter(isList)
          .map((row) => [...row.slice(0, 3).map((part) => toPlain(part)), row[3] ? 'any' : undefined])
      : undefined,
    requiredBy: isDict(requiredBy)
      ? Object.fromEntries(Array.from(requiredBy, ([name, others]) => [str(name), [others].flat().map(str)]))
      : undefined,
  } as OptionRules;
}
