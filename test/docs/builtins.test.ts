import { expect, test } from 'vitest';
import { builtins } from '../../plugins/index.ts';
import { proseOf } from './pages.ts';

/** Where a user would look for each kind. A name elsewhere does not count: `file` is a module, a lookup and a test. */
const PLACES = {
  action: ['module-reference.md'],
  become: ['connections.md#Become'],
  cache: ['inventory.md#Fact cache'],
  callback: ['output.md#Callbacks'],
  connection: ['connections.md'],
  filter: ['filters.md#Filters', 'templates.md#The language'],
  inventory: ['inventory.md'],
  lookup: ['templates.md#Lookups'],
  module: ['module-reference.md'],
  shell: ['connections.md#Shells'],
  strategy: ['playbooks.md#Strategies'],
  terminal: ['network.md#The command line'],
  test: ['filters.md#Tests', 'templates.md#The language'],
  vars: ['inventory.md#Variables'],
};

function textAt(place) {
  const [page, heading] = place.split('#');
  const text = proseOf(`docs/${page}`);
  return heading ? text.split(/^(?=## )/m).find((section) => section.startsWith(`## ${heading}\n`)) : text;
}

const KINDS = Object.keys(builtins).filter((key) => key !== 'collections');

test.each(KINDS)('every built-in %s plugin is in the manual', (kind) => {
  const text = PLACES[kind].map(textAt).join('\n');
  const isNamed = (name) => text.includes(`\`${name}\``) || text.includes(`\n## ${name}\n`);
  expect(Object.keys(builtins[kind]).filter((name) => !isNamed(name) && !isNamed(name.split('.').at(-1)))).toEqual([]);
});
