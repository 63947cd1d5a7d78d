import { shortName } from '../../playbook/collections.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import type { Entry, OptionDoc } from './entries.ts';

const WIDTH = 100;

function wrap(text: string, indent: string): string[] {
  const room = WIDTH - indent.length;
  return (text.match(new RegExp(`\\S.{0,${room - 1}}(?=\\s|$)|\\S+`, 'g')) ?? []).map((line) => indent + line);
}

const byName = (options: Entry['options']) => Object.entries(options).sort(([a], [b]) => (a < b ? -1 : 1));

function sentences({ doc, unsupported, noEffect, deprecated }: OptionDoc): string[] {
  const notes = Object.entries({ 'Not supported': unsupported, 'No effect': noEffect, Deprecated: deprecated });
  return [doc, ...notes.filter(([, why]) => why).map(([label, why]) => `${label}: ${why}`)];
}

function describeOptions(options: Entry['options'], indent: string): string[] {
  return byName(options).flatMap(([name, option]) => {
    const { type, elements, required, secret, choices, aliases, setBy } = option;
    const traits = [elements ? `${type} of ${elements}` : type, required && 'required', secret && 'never shown'];
    const facts = Object.entries({ default: option.default, choices, aliases, 'set by': setBy })
      .filter(([, value]) => value !== undefined && String(value) !== '')
      .map(([label, value]) => `${label}: ${[value].flat().join(', ')}`);
    return [
      '',
      `${indent}${name} (${traits.filter(Boolean).join(', ')})`,
      ...[...sentences(option), ...facts].flatMap((text) => wrap(text, `${indent}    `)),
      ...describeOptions(option.options ?? {}, `${indent}    `),
    ];
  });
}

function describeRules(rules: Entry['rules']): string[] {
  const {
    freeForm,
    mutuallyExclusive = [],
    requiredTogether = [],
    requiredOneOf = [],
    requiredIf = [],
    requiredBy = {},
  } = rules;
  return [
    ...(freeForm ? [`Free-form text is taken as ${freeForm}.`] : []),
    ...mutuallyExclusive.map((names) => `Give at most one of ${names.join(', ')}.`),
    ...requiredOneOf.map((names) => `Give at least one of ${names.join(', ')}.`),
    ...requiredTogether.map((names) => `Give all or none of ${names.join(', ')}.`),
    ...requiredIf.map(([name, value, needed, any]) => `${name}=${value} needs ${needed.join(any ? ' or ' : ' and ')}.`),
    ...Object.entries(requiredBy).map(([name, needed = []]) => `${name} needs ${needed.join(' and ')}.`),
  ];
}

export function toPage(
  { name, summary, description, options, rules, returns = {}, examples }: Entry,
  kind: string,
): string {
  const section = (title: string, lines: string[]) => (lines.length > 0 ? ['', title, ...lines] : []);
  const ruleLines = describeRules(rules).flatMap((rule) => wrap(rule, '  '));
  return [
    `> ${kind.toUpperCase()} ${name}`,
    '',
    ...wrap(summary, '  '),
    ...(description ? ['', ...wrap(description, '  ')] : []),
    ...section('OPTIONS', describeOptions(options, '  ')),
    ...section('RULES', ruleLines.length > 0 ? ['', ...ruleLines] : []),
    ...section('EXAMPLES', examples ? ['', examples.trim()] : []),
    ...section('RETURN VALUES', describeOptions(returns, '  ')),
    '\n',
  ].join('\n');
}

/** A task, a lookup or an inventory file to paste and fill in. */
export function toSnippet({ name, summary, options }: Entry, kind: string): string {
  const usable = byName(options).filter(([, { unsupported, deprecated }]) => !unsupported && !deprecated);
  if (kind === 'lookup') {
    const call = [`'${name}'`, '< _terms >', ...usable.map(([key]) => `${key}=`)].join(', ');
    return [...usable.map(([key, { type, doc }]) => `# ${key}(${type}): ${doc}`), `lookup(${call})`].join('\n');
  }
  const lines = usable.map(
    ([key, { required, doc }]) => `    ${`${key}:`.padEnd(24)} # ${required ? '(required) ' : ''}${doc}`,
  );
  if (kind === 'inventory') return [`# ${summary}`, ...lines.map((line) => line.trim())].join('\n');
  return [`- name: ${JSON.stringify(summary)}`, `  ${name}:`, ...lines].join('\n');
}

/** The layout of `ansible-doc --json`, which editors read. */
export function toDocument({ name, summary, options, examples = '', written }: Entry, kind: string): PlainObject {
  const identity = { plugin_name: name, collection: name.replace(/\.?[^.]*$/, '') };
  if (written) {
    const doc = new Map([...written.doc, ...fromPlain(identity)]);
    return { doc, examples: examples || null, metadata: null, return: written.returns };
  }
  const doc = {
    [kind === 'module' ? 'module' : 'name']: shortName(name),
    ...identity,
    short_description: summary,
    description: [summary],
    options: optionsDocument(options),
  };
  return { doc, examples: null, metadata: null, return: null };
}

function optionsDocument(options: Entry['options']): PlainObject {
  const entries = Object.entries(options).map(([name, option]) => {
    const { type, elements, required, choices, aliases } = option;
    const suboptions = option.options && optionsDocument(option.options);
    return [
      name,
      {
        description: sentences(option),
        type,
        elements,
        required,
        default: option.default,
        choices,
        aliases,
        suboptions,
      },
    ];
  });
  return Object.fromEntries(entries);
}
