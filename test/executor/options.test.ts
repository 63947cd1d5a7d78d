import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { builtinNames, inspect, loadInventory, openProject, runModule, runPlaybook } from 'fettle';
import { expect, test } from 'vitest';
import { SETTINGS } from '../../src/config/settings.ts';
import { scratch } from '../support/cli.ts';

const WRITE = { hosts: 'all', gather_facts: false, tasks: [{ copy: { dest: 'written', content: 'x' } }] };

function project() {
  const cwd = scratch();
  return { cwd, env: { HOME: cwd, PATH: process.env.PATH }, settings: { inventory: ['a,'], transport: 'local' } };
}

async function refusal(call) {
  const error = await (async () => call())().catch((error) => error);
  expect([error.code, error.exitCode]).toEqual(['bad-run-option', 5]);
  return `${error.message}; ${error.diagnostic.hint}`;
}

const circle = {};
circle.self = circle;

test.each([
  [{ chek: true }, /no option "chek"; did you mean "check"/],
  [{ dryRun: true }, /no option "dryRun"; did you mean "check"/],
  [{ check_mode: true }, /did you mean "check"/],
  [{ args: 7 }, /no option "args"/],
  [{ forks: 1 }, /write settings: \{ forks \}/],
  [{ check: 'false' }, /options.check must be true or false, not a string/],
  [{ check: null }, /not null/],
  [{ limit: ['a'] }, /limit must be a string, not an array/],
  [{ inventory: 'hosts' }, /what loadInventory gave, not a string; .*settings: \{ inventory/],
  [{ inventory: Promise.resolve() }, /not a Promise; await it/],
  [{ settings: { check: true } }, /no setting "check"; give "check" beside "settings"/],
  [{ settings: { limit: 'b' } }, /give "limit" beside/],
  [{ settings: { remote_user: 'x' } }, /did you mean "remoteUser"/],
  [{ settings: { constructor: 1 } }, /no setting "constructor"/],
  [{ settings: { become: 'no' } }, /settings.become must be true or false/],
  [{ settings: { forks: '5' } }, /forks must be a whole number, not a string/],
  [{ settings: { forks: Number.NaN } }, /forks must be a whole number/],
  [{ settings: { gathering: 'none' } }, /must be one of explicit, implicit, smart/],
  [{ settings: { inventory: [1] } }, /inventory\[0\] must be a string/],
  [{ settings: new Map([['become', true]]) }, /settings must be an object, not a Map/],
  [{ tags: 'web' }, /tags must be an array/],
  [{ skipTags: [undefined] }, /skipTags\[0\] must be a string, not undefined/],
  [{ extraVars: { a: 1 } }, /extraVars must be an array/],
  [{ extraVars: [['a']] }, /extraVars\[0\] must be an object or a string, not an array/],
  [{ extraVars: [{ a: [{ at: new Date() }] }] }, /extraVars\[0\].a\[0\].at must be .*, not a Date/],
  [{ extraVars: [circle] }, /holds itself/],
  [{ slice: '1/2' }, /slice must be \{ index, count \}/],
  [{ slice: { index: 0, count: 2 } }, /index must be a whole number from 1 to count/],
  [{ slice: { index: 3, count: 2 } }, /index must be a whole number from 1 to count/],
  [{ slice: { index: 1 } }, /slice.count is missing/],
  [{ passwords: { sudo: 'x' } }, /passwords has no "sudo"; it takes connection, become/],
  [{ passwords: { become: 123456 } }, /become must be a string, not a number;/],
  [{ env: { ANSIBLE_FORKS: 1 } }, /env.ANSIBLE_FORKS must be a string/],
  [{ signal: new AbortController() }, /signal must be an AbortSignal, not an AbortController/],
  [{ onEvent: 'log' }, /onEvent must be a function/],
  [{ callbacks: [() => {}] }, /callbacks\[0\] must be a callback plugin or its name, not a function/],
  [{ secrets: ['hunter22'] }, /secrets must be/],
  [{ display: {} }, /display.print is missing/],
])('a run refuses %o and changes nothing', async (options, message) => {
  const given = project();
  expect(await refusal(() => runPlaybook(WRITE, { ...given, ...options }))).toMatch(message);
  expect(existsSync(join(given.cwd, 'written'))).toBe(false);
});

test.each([
  [() => runPlaybook(WRITE, null), /options must be an object, not null/],
  [() => runPlaybook(WRITE, ['--check']), /options must be an object, not an array/],
  [() => runPlaybook(undefined, project()), /playbooks must be a playbook's path or a play, not undefined/],
  [() => runPlaybook([WRITE, 1], project()), /playbooks\[1\] must be/],
  [() => runModule({ pattern: 'all', module: 'ping', check: true }, project()), /call has no "check"/],
  [() => runModule({ module: 'ping' }, project()), /call.pattern is missing/],
  [() => runModule({ pattern: 'all', module: 'command', args: ['ls'] }, project()), /call.args must be/],
  [() => runModule({ pattern: 'all', module: 'ping' }, { ...project(), dryRun: true }), /no option "dryRun"/],
  [() => loadInventory({ all: {} }), /sources must be a string or an array of strings/],
  [() => loadInventory('a,', { limit: 'b' }), /option limit must be left out/],
  [() => openProject({ settings: { frks: 1 } }), /did you mean "forks"/],
  [() => inspect(project()), /ask must be a function/],
  [() => inspect({ limt: 'a' }, () => {}), /did you mean "limit"/],
  [() => inspect(project(), (inspector) => inspector.hosts()), /pattern must be a string/],
  [() => inspect(project(), (inspector) => inspector.explain([WRITE])), /variable must be a string/],
  [() => inspect(project(), (inspector) => inspector.preflight([null])), /playbooks\[0\] must be/],
  [() => builtinNames('modules'), /kind must be one of .*module/],
])('every function checks its arguments: %# ', async (call, message) => {
  expect(await refusal(call)).toMatch(message);
});

test.each([
  [{ settings: { inventory: 'a,', transport: 'local', forks: undefined }, limit: undefined }],
  [{ tags: [], env: { ANSIBLE_RUN_TAGS: 'other', PATH: process.env.PATH, UNSET: undefined } }],
  [{ extraVars: ['a=1', { b: [1n, null, Buffer.from('x'), new Map()], c: undefined }] }],
])('a run takes %o', async (options) => {
  expect((await runPlaybook(WRITE, { ...project(), ...options })).results[0].status).toBe('changed');
});

test("every setting's own value is accepted", async () => {
  const { cwd, env } = project();
  const { config: _, ...settings } = (await openProject({ cwd, env })).settings;
  expect(Object.keys(settings)).toEqual(Object.keys(SETTINGS));
  expect((await openProject({ cwd, env, settings })).settings.gathering).toBe(settings.gathering);
});

test('the build checks arguments without loading ajv', () => {
  const script = `require('./dist/launcher.cjs').load('fettle#index').openProject({ dryRun: true }).catch(({ code }) =>
    console.log(code, Object.keys(require.cache).some((path) => path.includes('/ajv/'))))`;
  expect(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' })).toBe('bad-run-option false\n');
});
