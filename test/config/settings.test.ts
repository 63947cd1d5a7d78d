import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { locate } from '../../src/diagnostics/diagnostic.ts';
import { IniFile } from '../../src/formats/ini.ts';
import { cli, scratch } from '../support/cli.ts';
import { PINNED_VERSION } from '../support/version.ts';

function load(text, env = {}, overrides = {}) {
  const cwd = scratch({ 'ansible.cfg': text });
  const warnings = [];
  const settings = loadSettings({ cwd, env: { HOME: '/home/u', ...env }, overrides, report: (w) => warnings.push(w) });
  return { settings, cwd, warnings };
}

const values = [
  ['forks is 5 when unset', '', {}, 'forks', 5],
  ['the file beats the default', '[defaults]\nforks = 7', {}, 'forks', 7],
  ['the environment beats the file', '[defaults]\nforks = 7', { ANSIBLE_FORKS: '8' }, 'forks', 8],
  ['an empty number is not set', '[defaults]\nforks =', {}, 'forks', 5],
  ['a byte order mark and CRLF are harmless', '\ufeff[defaults]\r\nforks = 7\r\n', {}, 'forks', 7],
  ['hostfile still works', '[defaults]\nhostfile = /srv/hosts', {}, 'inventory', ['/srv/hosts']],
  ['callback_whitelist still works', '[defaults]\ncallback_whitelist = a, b', {}, 'callbacksEnabled', ['a', 'b']],
  ['a new name beats an old one', '[defaults]\ninventory = /new\nhostfile = /old', {}, 'inventory', ['/new']],
  [
    'paths expand ~ and variables',
    '[defaults]\nroles_path = ~/r:/${S}/r',
    { S: 'qa' },
    'rolesPath',
    ['/home/u/r', '/qa/r'],
  ],
  ['defaults follow the home setting', '[defaults]\nhome = /srv', {}, 'galaxyTokenPath', '/srv/galaxy_token'],
];

for (const [behaviour, text, env, name, expected] of values) {
  test(`settings: ${behaviour}`, () => expect(load(text, env).settings[name]).toEqual(expected));
}

test('settings: a flag beats the environment, and a path in it starts from the working folder', () => {
  const { settings, cwd } = load('', { ANSIBLE_FORKS: '8' }, { forks: 9, playbookDir: 'plays', timeout: undefined });
  expect(settings).toMatchObject({ forks: 9, playbookDir: join(cwd, 'plays'), timeout: 10 });
  expect(settings.config.origins.get('forks')).toEqual({ from: 'flag' });
});

test('settings: a word that is not a boolean is false, with a warning', () => {
  const { settings, warnings } = load('[privilege_escalation]\nbecome = True # why');
  expect(settings.become).toBe(false);
  expect(warnings).toMatchObject([{ code: 'bad-setting' }]);
});

test('settings: a plugin reads keys of its own', () => {
  const { config } = load('[my.plugin]\nlimit = 3').settings;
  expect(config.read({ type: 'int', default: 1, ini: ['my.plugin.limit'] })).toBe(3);
});

const mistakes = [
  ['a number that is not one', '[defaults]\nforks = many', 'bad-setting', 2],
  ['a word that is not a choice', '[defaults]\n\ngathering = sometimes', 'bad-setting', 3],
  ['a key before any section', 'forks = 1', 'ini-syntax', 1],
  ['a key that is written twice', '[defaults]\nforks = 1\nFORKS = 2', 'ini-syntax', 3],
  ['a line with no value', '[defaults]\nforks', 'ini-syntax', 2],
];

for (const [mistake, text, code, line] of mistakes) {
  test(`settings: ${mistake} is refused at its line`, async () => {
    const error = await Promise.resolve(text)
      .then(load)
      .catch((thrown) => thrown);
    expect([error.code, error.exitCode, locate(error.diagnostic.span).line]).toEqual([code, 5, line]);
  });
}

test('INI: what is written is read back, whatever the separator and line ending', () => {
  const key = fc.stringMatching(/^[a-z][a-z_ ]{0,8}[a-z]$/);
  const value = fc.string({ unit: 'grapheme-ascii' }).map((text) => text.trim());
  const style = [fc.constantFrom('=', ' = ', ': '), fc.constantFrom('\n', '\r\n', '\n\n# note\n')];
  const holds = (entries, separator, ending) => {
    const text = ['[s]', ...Object.entries(entries).map((entry) => entry.join(separator))].join(ending);
    const read = [...new IniFile({ path: 'f', text }).section('s')].map(([name, entry]) => [name, entry.value]);
    expect(read).toEqual(Object.entries(entries));
  };
  fc.assert(fc.property(fc.dictionary(key, value), ...style, holds), { seed: 1 });
});

test('fettle-config init gives a file that changes no setting', async () => {
  const { stdout } = await cli(['fettle-config', 'init'], { cwd: scratch() });
  const cwd = scratch({ 'sample.cfg': stdout });
  const load = (env) => loadSettings({ cwd, env: { HOME: cwd, ...PINNED_VERSION, ...env }, report() {} });
  const valuesWith = (env) => ({ ...load(env), config: null });
  expect(stdout).toContain('\ntimeout=10\n');
  expect(stdout).toContain('\n;forks=5\n');
  expect(valuesWith({ ANSIBLE_CONFIG: 'sample.cfg' })).toEqual(valuesWith({}));
});

test('fettle-config validate names a misplaced key, and dump hides a password', async () => {
  const cwd = scratch({ 'ansible.cfg': '[defaults]\nbecome = true\nnocows = 1\n[my_plugin]\na = 1\n' });
  const { rc, stderr } = await cli(['fettle-config', 'validate'], { cwd });
  expect([rc, stderr.match(/ERROR/g).length]).toEqual([1, 1]);
  expect(stderr).toMatch(/it belongs in \[privilege_escalation\].*nocows has no effect/s);
  const { stdout } = await cli(['fettle-config', 'dump', '-t', 'all'], {
    cwd,
    env: { ANSIBLE_BECOME_PASS: 'hunter22' },
  });
  expect(stdout).toContain('become_pass(env: ANSIBLE_BECOME_PASS) = ********');
});
