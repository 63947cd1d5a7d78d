import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REFERENCE_PAGE, renderReference } from '../../scripts/docs/module-reference.ts';
import { loadModules, missingFrom } from '../../scripts/docs/modules.ts';

const modules = await loadModules();

test('the module reference is current', () => {
  expect(readFileSync(REFERENCE_PAGE, 'utf8'), 'run: npm run docs').toBe(renderReference(modules));
});

test("every module has Ansible's options on record", () => {
  const unrecorded = modules.filter(({ theirs }) => !theirs).map(({ names }) => names[0]);
  expect(unrecorded, 'run: npm run docs -- --ansible BIN').toEqual([]);
});

test("no module lacks an option, alias or choice of Ansible's", () => {
  expect(modules.flatMap((module) => missingFrom(module).map((name) => `${module.names[0]}: ${name}`))).toEqual([]);
});

test('a missing option, alias or choice is noticed', () => {
  const specs = { state: { type: 'str', choices: ['on'] } };
  const theirs = [{ option: 'state', aliases: ['status'], choices: ['on', 'auto'] }, { option: 'name' }];
  expect(missingFrom({ specs, theirs })).toEqual(['status', 'state=auto', 'name']);
});
