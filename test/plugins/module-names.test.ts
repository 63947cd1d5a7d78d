import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { parseAst } from 'vitest/node';
import { builtins } from '../../plugins/index.ts';
import { coreName, shortName } from '../../src/playbook/collections.ts';
import { REPOSITORY } from '../support/cli.ts';

const { action, module, collections } = builtins;
const CATALOGUED = Object.keys({ ...action, ...module, ...collections.traits });
const NAMES = new Set([...CATALOGUED, ...CATALOGUED.filter((name) => name.split('.').length > 2).map(shortName)]);

/** Words that mean something else in these files and folders of src/. */
const HOMONYMS = {
  // The words of the protocol with Python, a key of an action's result, a level of variables, and a kind of plugin.
  'foreign/questions.ts': ['template'],
  'foreign/values.ts': ['template'],
  'foreign/hosted/action/': ['add_host', 'command', 'fetch', 'include_vars'],
  'foreign/hosted/shell.ts': ['shell'],
  'inspect/preflight/plugins.ts': ['shell'],
  // Keywords, fields of results, and levels of precedence.
  'executor/journal/turn.ts': ['include_vars'],
  'executor/play/play-plan.ts': ['gather_facts'],
  'executor/task/block-steps.ts': ['pause'],
  'executor/task/loop': ['pause', 'set_fact'],
  'plugin/module-output.ts': ['add_host'],
  'scopes/host-memory.ts': ['include_vars'],
  'variables/manager.ts': ['include_vars', 'set_fact'],
  // A kind of plugin, a type of option, and a kind of output or content.
  'cli/commands/doc.ts': ['shell'],
  'connections/': ['shell'],
  'foreign/documentation/plugin-settings.ts': ['shell'],
  'executor/task/job-runner.ts': ['command'],
  'executor/plan/planner.ts': ['template'],
  'inspect/preflight/files.ts': ['template'],
  'plugin/converge.ts': ['command'],
  'plugin/review.ts': ['debug'],
  'plugin/options/': ['raw'],
  // A kind of effect.
  'executor/effects/forks.ts': ['command'],
  'executor/journal/': ['command'],
  'session/session-host.ts': ['command'],
  // Programs, and Python's libraries.
  'foreign/python-module.ts': ['apt', 'dnf', 'yum'],
  'galaxy/': ['archive', 'git'],
  'playbook/role-loader.ts': ['git'],
  'session/': ['apk', 'apt', 'service', 'shell', 'yum', 'zypper'],
  'toolkit/': ['raw', 'stat'],
  // The words of other vocabularies.
  'cli/commands/galaxy.ts': ['setup'],
  'cli/galaxy/': ['replace'],
  'foreign/controller-python.ts': ['setup'],
  'foreign/template-plugins.ts': ['find'],
  'secrets/': ['hostname', 'uri'],
  'template/': ['raw', 'replace'],
  'values/dates/': ['replace', 'timezone'],
  // The settings table may name a module, as the default of -m.
  'config/table/': ['command', 'replace', 'script'],
};
/** These mean something else all over, so they count only when qualified, or compared with an action. */
const EVERYDAY = ['file', 'group', 'user'];

const sourcesIn = (folder) =>
  readdirSync(join(REPOSITORY, folder), { recursive: true })
    .filter((path) => /(?<!\.d)\.ts$/.test(path))
    .map((path) => [path, readFileSync(join(REPOSITORY, folder, path), 'utf8')]);

function* nodesIn(node) {
  if (node?.type) yield node;
  if (node && typeof node === 'object') for (const child of Object.values(node)) yield* nodesIn(child);
}

function wordsOf(node) {
  if (node.regex) return node.regex.pattern.split(/[|()^$]|\?:?/);
  if (node.type === 'BinaryExpression' && (node.left.property ?? node.left).name === 'action')
    return [`ansible.builtin.${node.right.value}`];
  if (node.type === 'Literal') return [String(node.value)];
  if (node.type === 'TemplateElement') return [node.value.raw];
  if (node.type !== 'ObjectExpression') return [];
  // Fields are called `file` or `user` everywhere, so an object counts only if it is mostly a table of modules.
  const keys = node.properties.filter(({ shorthand }) => !shorthand).map(({ key }) => key?.name);
  const named = keys.filter((key) => NAMES.has(key));
  return named.length > 1 && named.length * 2 > keys.length ? named : [];
}

/** The modules and actions that a file names in its strings, patterns and tables. */
function modulesNamedIn(source) {
  const tree = parseAst(transformSync(source, { loader: 'ts' }).code);
  const words = [...nodesIn(tree)].flatMap(wordsOf).filter((word) => !EVERYDAY.includes(word));
  return [...new Set(words.map(coreName))].filter((word) => NAMES.has(word));
}

test.each([
  ["if (task.action === 'ansible.builtin.unarchive') skip();", ['unarchive']],
  ["const isFile = type === 'group' || task.action === 'file';", ['file']],
  ['const isFacts = /^(setup|gather_facts)$/.test(name);', ['setup', 'gather_facts']],
  ["const READERS = { copy: 'files', template: 'templates' };", ['copy', 'template']],
  ['run(`community.general.apk`, "win_shell");', ['community.general.apk', 'win_shell']],
  ["// 'copy'\nreport({ file: path, summary: 'cannot copy it' });", []],
])('the search finds what is named in %s', (source, names) => {
  expect(modulesNamedIn(source)).toEqual(names);
});

test('no file of the engine names a module or an action', () => {
  const named = sourcesIn('src').flatMap(([path, source]) => modulesNamedIn(source).map((name) => [name, path]));
  const excuses = Object.entries(HOMONYMS).flatMap(([place, names]) => names.map((name) => [name, place]));
  const covers = ([word, place], [name, path]) => word === name && path.startsWith(place);
  expect(named.filter((use) => !excuses.some((excuse) => covers(excuse, use))).map(String)).toEqual([]);
  expect(excuses.filter((excuse) => !named.some((use) => covers(excuse, use)))).toEqual([]);
});

test("one file knows the two spellings of Ansible's own collection", () => {
  const spellsBoth = ([, source]) =>
    /builtin\W{1,16}(ansible\W+)?legacy|legacy\W{1,16}(ansible\W+)?builtin/.test(source);
  const files = [...sourcesIn('src'), ...sourcesIn('plugins')].filter(spellsBoth);
  expect(files.map(([path]) => path)).toEqual(['playbook/collections.ts']);
});
