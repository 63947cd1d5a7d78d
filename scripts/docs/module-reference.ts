import { dumpJson, fromPlain } from 'fettle/plugin';
import { isSame, missingFrom, namesOf, shortName } from './modules.ts';

export const REFERENCE_PAGE = new URL('../../docs/module-reference.md', import.meta.url);

const INTRODUCTION = `# Module reference

Every built-in module, with its options set against those of ansible-core 2.20.3 and the collections of Ansible 13.4.0.
\`npm run docs\` writes this page from the modules' own option specs, and \`fettle-doc NAME\` shows the same in a terminal.
[Modules](modules.md) says what each needs on a host, and what it was tested on.

No option is ignored silently. One that is **refused** fails the task by name before anything changes. One with
**no effect** concerns something that fettle does not have or need, and its row says what.`;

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
  if (!their) return 'Not in its documentation';
  if (isSame(spec.default, their.default)) return 'Same';
  return their.default === undefined ? 'It documents no default' : `It documents the default ${code(their.default)}`;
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
    ...(rows.length > 0 ? [table(['Option', 'Type or choices', 'Default', 'Meaning', 'Against Ansible'], rows)] : []),
  ];
}

export function renderReference(modules) {
  const summary = table(['Module', "Ansible's options", 'Missing', 'Refused', 'No effect'], modules.map(summaryRow));
  return `${[INTRODUCTION, summary, ...modules.flatMap(section)].join('\n\n')}\n`;
}
