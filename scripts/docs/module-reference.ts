import { dumpJson, fromPlain } from 'fettle/plugin';
import { isSame, missingFrom, namesOf, shortName } from './modules.ts';

export const REFERENCE_PAGE = new URL('../../docs/module-reference.md', import.meta.url);

const INTRODUCTION = `# Module reference

This page lists every built-in module and its options. \`fettle-doc NAME\` shows the same in a terminal, and
[modules](modules.md) says what each needs on a host. \`npm run docs\` writes the page from the modules' own declarations.

The options are compared with those of ansible-core 2.20.3 and the collections of Ansible 13.4.0. The first table counts
the options that Ansible documents for each module, and names those that fettle treats differently. None is ignored silently:

- A **missing** option is one that fettle does not know.
- A **refused** option fails the task, with an error that names it, before anything changes.
- An option with **no effect** is about something that fettle does not have or need. Its row says what.

In a module's own table, "Same" means that Ansible documents the option with the same default.`;

const code = (value) =>
  `\`${typeof value === 'string' && value.trim() === value && value ? value : dumpJson(fromPlain(value))}\``;
const cell = (text) => String(text).replaceAll('|', '\\|');
/** Prose may hold signs that Markdown would take for its own. */
const prose = (text) => text.replace(/[*<\\]/g, '\\$&').replaceAll('\n', ' ');

function table(headings, rows) {
  return [headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
}

function summaryRow(module) {
  const { names, specs = {}, theirs = [] } = module;
  const having = (mark) =>
    Object.keys(specs)
      .filter((name) => specs[name][mark])
      .map(code)
      .join(', ');
  return [
    `[${names.map(shortName).join(', ')}](#${shortName(names[0])})`,
    new Set(theirs.map(({ option }) => option)).size,
    missingFrom(module).map(code).join(', ') || 'none',
    having('unsupported'),
    having('noEffect'),
  ];
}

function againstAnsible(name, spec, theirs) {
  if (spec.unsupported) return `Refused: ${prose(spec.unsupported)}`;
  if (spec.noEffect) return `No effect: ${prose(spec.noEffect)}`;
  if (spec.deprecated) return `Deprecated: ${prose(spec.deprecated)}`;
  if (!theirs) return '';
  const their = theirs.find((their) => namesOf(their.option, their).some((key) => namesOf(name, spec).includes(key)));
  if (!their) return "Not in Ansible's documentation";
  if (isSame(spec.default, their.default)) return 'Same';
  return their.default === undefined
    ? 'Ansible documents no default'
    : `Ansible documents the default ${code(their.default)}`;
}

function optionRows(specs, theirs, prefix = '') {
  return Object.entries(specs).flatMap(([name, spec]) => [
    [
      namesOf(name, spec)
        .map((key) => code(prefix + key))
        .join(', '),
      spec.choices?.map(code).join(', ') ?? (spec.elements ? `list of ${spec.elements}` : spec.type),
      spec.required ? 'required' : spec.default === undefined ? '' : code(spec.default),
      prose(spec.doc),
      againstAnsible(name, spec, theirs),
    ],
    ...optionRows(spec.options ?? {}, undefined, `${prefix}${name}.`),
  ]);
}

function section({ names, plugin, specs, theirs }) {
  const others = names.filter((name) => name !== shortName(names[0]));
  const rows = optionRows(specs ?? {}, theirs);
  return [
    `## ${shortName(names[0])}`,
    prose(plugin.doc) + (others.length > 0 ? ` Also named ${others.map(code).join(', ')}.` : ''),
    ...(plugin.fallback
      ? [`[Ansible's Python module](python.md#where-a-built-in-module-stops) runs instead ${plugin.fallback.when}.`]
      : []),
    ...(rows.length > 0
      ? [table(['Option', 'Type or choices', 'Default', 'Meaning', 'Compared with Ansible'], rows)]
      : []),
  ];
}

export function renderReference(modules) {
  const summary = table(['Module', "Ansible's options", 'Missing', 'Refused', 'No effect'], modules.map(summaryRow));
  return `${[INTRODUCTION, summary, ...modules.flatMap(section)].join('\n\n')}\n`;
}
