import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from './support/cli.ts';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');
const notices = read('dist/THIRD-PARTY-LICENSES.txt');
const listed = Array.from(notices.matchAll(/^==== (\S+) /gm), ([, name]) => name);
const { dependencies, devDependencies } = JSON.parse(read('package.json'));

test('the licences of all bundled dependencies are listed, and none of a development tool', () => {
  expect(Object.keys(dependencies).filter((name) => !listed.includes(name))).toEqual(['jiti']);
  expect(listed.filter((name) => name in devDependencies)).toEqual([]);
});

test.for([
  ["in fettle's own bundle", 'js-yaml'],
  ['in a bundle of its own', 'ssh2'],
  ['that another one imports', 'tweetnacl'],
  ['that another one has bundled itself', 'minipass'],
])('a package %s has the whole text of its licence there', ([, name]) => {
  const file = readdirSync(join(REPOSITORY, 'node_modules', name)).find((file) => file.startsWith('LICENSE'));
  expect(notices).toContain(read(`node_modules/${name}/${file}`).trim());
});

test('a package that comes without a licence file has the licence that it declares', () => {
  expect(notices).toMatch(/^==== @redis\/client .*\n\n.* declares the licence MIT\. .*github\.com\/redis\/node-redis/m);
});
