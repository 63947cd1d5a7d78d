import { readFileSync } from 'node:fs';
import { loadDeclarations, namesIn } from './declarations.ts';

export const PLUGIN_PAGE = new URL('../../docs/plugin-reference.md', import.meta.url);
const ENTRY = 'src/entries/plugin.ts';

const INTRODUCTION = `# Plugin reference

This page lists every name that \`fettle/plugin\` exports, each with the types that belong to it.
[Plugins](plugins.md) shows how to use them.
\`npm run docs\` writes it from the package's type declarations.`;

const SUPPORTING = `## Types that these mention

A plugin cannot import these by name. TypeScript infers them, and an indexed type such as \`TaskContext['templar']\` names
one. \`Settings\` holds the [settings](settings.md) under names in camel case, such as \`forks\` and \`remoteUser\`.
A type that is named on this page but not shown, such as \`Fallback\`, is one that only fettle uses or that a plugin only
passes on.`;

/** Types that a plugin only passes on, or that only the engine uses. The page stops at them. */
const OPAQUE = new Set([
  ...['AlwaysSet', 'Deferred', 'Errand', 'Expression', 'Fallback', 'HostSource', 'ItemOf', 'Membership', 'NameTraits'],
  ...[
    'ParseContext',
    'ParsedPattern',
    'Program',
    'PythonVersion',
    'ReadAll',
    'Scope',
    'Settings',
    'Template',
    'TypeOf',
  ],
]);

/** The sections of the entry, each with the declarations of its names. */
export function loadPluginApi() {
  const find = loadDeclarations();
  const source = readFileSync(new URL(`../../${ENTRY}`, import.meta.url), 'utf8');
  const sections = Array.from(source.matchAll(/\n\n\/\/ (.*)\.\n((?:\n.+)+)/g), ([, title, exports]) => {
    const names = Array.from(exports.matchAll(/\{([^}]*)\}/g), ([, list]) => namesIn(list)).flat();
    const declarations = names.map((name) => find(ENTRY, name));
    // What makes a plugin comes before the types that it uses.
    return {
      title,
      declarations: declarations.sort((a, b) => b.name.startsWith('define') - a.name.startsWith('define')),
    };
  });
  const exported = sections.flatMap(({ declarations }) => declarations);
  const mentionedBy = ({ file, code }) =>
    (code.replace(/\/\*\*.*?\*\/|'.*?'|".*?"/gs, '').match(/\b[A-Z]\w+/g) ?? []).flatMap(
      (name) => (!OPAQUE.has(name) && find(file, name)) || [],
    );
  const shown = new Set(exported);
  /** What some declarations mention, directly or not, that `isWanted` and is not yet on the page. */
  const claim = (declarations, isWanted) => {
    const reached = [...declarations];
    for (const declaration of reached) {
      for (const next of mentionedBy(declaration)) {
        if (shown.has(next) || !isWanted(next)) continue;
        shown.add(next);
        reached.push(next);
      }
    }
    return reached.slice(declarations.length);
  };
  // A name is shown with the types from its own file, which for a kind of plugin are its contract.
  for (const own of exported) own.parts = claim([own], ({ file }) => file === own.file);
  const supporting = claim([...shown], () => true).sort((a, b) => a.name.localeCompare(b.name, 'en'));
  return { sections, exported, supporting };
}

const withComment = ({ doc, code }) => (doc ? `/** ${doc.replaceAll('\n', '\n * ')} */\n${code}` : code);

function describe({ name, doc, code, parts = [] }) {
  const [prose, example] = doc.split(/\s*@example\n/);
  const blocks = [[code, ...parts.map(withComment)].join('\n\n'), example]
    .filter(Boolean)
    .map((text) => `\`\`\`ts\n${text}\n\`\`\``);
  return [`### ${name}`, prose, ...blocks].filter(Boolean);
}

export function renderPluginReference({ sections, supporting }) {
  const body = sections.flatMap(({ title, declarations }) => [`## ${title}`, ...declarations.flatMap(describe)]);
  return `${[INTRODUCTION, ...body, SUPPORTING, ...supporting.flatMap(describe)].join('\n\n')}\n`;
}
