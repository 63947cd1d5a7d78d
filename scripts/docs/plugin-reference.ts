import { readFileSync } from 'node:fs';
import { loadDeclarations, namesIn } from './declarations.ts';

export const PLUGIN_PAGE = new URL('../../docs/plugin-reference.md', import.meta.url);
const ENTRY = 'src/entries/plugin.ts';

const INTRODUCTION = `# Plugin reference

This page lists every name that \`fettle/plugin\` exports. [Plugins](plugins.md) shows how to use them.
\`npm run docs\` writes it from the package's type declarations.`;

const SUPPORTING = `## Types that these mention

A plugin cannot import these by name. TypeScript infers them, and an indexed type such as \`TaskContext['templar']\` names
one. \`Settings\` holds the [settings](settings.md) under names in camel case, such as \`forks\` and \`remoteUser\`.`;

/** Types that a plugin only passes on, or that only the engine uses. The page stops at them. */
const OPAQUE = new Set(['Settings']);

/** The sections of the entry, each with the declarations of its names. */
export function loadPluginApi() {
  const find = loadDeclarations();
  const source = readFileSync(new URL(`../../${ENTRY}`, import.meta.url), 'utf8');
  const sections = Array.from(source.matchAll(/\n\n\/\/ (.*)\.\n((?:\n.+)+)/g), ([, title, exports]) => {
    const names = Array.from(exports.matchAll(/\{([^}]*)\}/g), ([, list]) => namesIn(list)).flat();
    return { title, declarations: names.map((name) => find(ENTRY, name)) };
  });
  const exported = sections.flatMap(({ declarations }) => declarations);
  const reached = new Set(exported);
  for (const { file, code } of reached) {
    for (const name of code.replace(/\/\*\*.*?\*\/|'.*?'|".*?"/gs, '').match(/\b[A-Z]\w+/g) ?? []) {
      const mentioned = OPAQUE.has(name) ? undefined : find(file, name);
      if (mentioned) reached.add(mentioned);
    }
  }
  const supporting = [...reached].slice(exported.length).sort((a, b) => a.name.localeCompare(b.name, 'en'));
  return { sections, exported, supporting };
}

function describe({ name, doc, code }) {
  const [prose, example] = doc.split(/\s*@example\n/);
  const blocks = [code, example].filter(Boolean).map((text) => `\`\`\`ts\n${text}\n\`\`\``);
  return [`### ${name}`, prose, ...blocks].filter(Boolean);
}

export function renderPluginReference({ sections, supporting }) {
  const body = sections.flatMap(({ title, declarations }) => [`## ${title}`, ...declarations.flatMap(describe)]);
  return `${[INTRODUCTION, ...body, SUPPORTING, ...supporting.flatMap(describe)].join('\n\n')}\n`;
}
