// Playbooks compare the entries of `argument_errors`, so these are worded as Ansible's, unlike the task's message.
import { type OptionSpec, type OptionSpecs, type Options, typeName } from 'fettle/internal';
import { type Dict, repr, type Value } from 'fettle/plugin';

export function argumentErrors(options: Options<unknown>, given: Dict): string[] {
  const mismatches: Parameters<typeof badType>[] = [];
  const unknown: string[] = [];
  let supported: string | undefined;
  const { problems } = options.validate(given, {
    acceptsNull: true,
    onBadType: (...mismatch) => mismatches.push(mismatch),
    onUnknown(path, specs) {
      unknown.push(path.join('.'));
      supported ??= listing(specs);
    },
  });
  const badTypes = mismatches.toSorted(([a], [b]) => a.length - b.length).map((mismatch) => badType(...mismatch));
  const unsupported = `${unknown.toSorted().join(', ')}. Supported parameters include: ${supported}.`;
  return [...problems.map(({ summary }) => summary), ...badTypes, ...(unknown.length > 0 ? [unsupported] : [])];
}

function listing(specs: OptionSpecs): string {
  const names = Object.keys(specs).toSorted().join(', ');
  const aliases = Object.values(specs).flatMap((spec) => spec.aliases ?? []);
  return aliases.length > 0 ? `${names} (${aliases.toSorted().join(', ')})` : names;
}

function badType(path: readonly string[], spec: OptionSpec, value: Value, isItem: boolean): string {
  const type = (isItem ? spec.elements : spec.type) ?? 'raw';
  const subject = `${isItem ? 'Elements value for option' : 'argument'} '${path.at(-1)}'`;
  const place = path.length > 1 ? ` found in '${path.slice(0, -1).join(' -> ')}'.` : '';
  const reason = spec.secret ? '' : `: ${whyNot(type, value)}`;
  return `${subject} is of type ${typeName(value)}${place} and we were unable to convert to ${type}${reason}`;
}

const NOUNS: Readonly<Record<string, string>> = { bytes: 'Byte value', bits: 'Bit value', json: 'json string' };

function whyNot(type: string, value: Value): string {
  if (type === 'int') return `"${repr(value)}" cannot be converted to an int`;
  if (type === 'dict' && typeof value === 'string') return 'dictionary requested, could not parse JSON or key=value';
  if (type === 'bool' && typeof value === 'string') return `The value '${value}' is not a valid boolean.`;
  return `<class '${typeName(value)}'> cannot be converted to a ${NOUNS[type] ?? type}`;
}
