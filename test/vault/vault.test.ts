import crypto from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { seal } from '../../src/vault/cipher.ts';
import { Keyring } from '../../src/vault/keyring.ts';
import { PLAY, play } from '../executor/support.ts';
import { cli, scratch } from '../support/cli.ts';
import { inTerminal } from '../support/terminal.ts';

const PASSWORD = 'orchard-7';
const sealed = (text, password = PASSWORD) => seal(Buffer.from(text), Buffer.from(password));
const VAULT = sealed('key: planted-secret\n');

async function keyringOf(password = PASSWORD) {
  const keyring = new Keyring();
  keyring.passwords.push({ label: 'default', password: Buffer.from(password) });
  return keyring;
}

function project(files) {
  const cwd = scratch({ pass: PASSWORD, ...files });
  mkdirSync(join(cwd, 'tmp'));
  const options = { cwd, env: { TMPDIR: join(cwd, 'tmp'), EDITOR: './editor' } };
  const vault = (...args) => cli(['fettle-vault', ...args, '--vault-id', 'pass'], options);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  return { cwd, options, vault, read, leftovers: () => readdirSync(join(cwd, 'tmp')) };
}

test('vault: any bytes come back as they went in', async () => {
  const keyring = await keyringOf();
  const holds = (bytes) => keyring.decrypt(sealed(bytes)).equals(bytes);
  fc.assert(fc.property(fc.uint8Array({ maxLength: 70, size: 'max' }), holds), { seed: 1, numRuns: 30 });
});

test('vault: a change to any one digit is refused', async () => {
  const keyring = await keyringOf();
  const holds = (at, digit) => {
    fc.pre(VAULT[at] !== digit && VAULT[at] !== '\n');
    const altered = VAULT.slice(0, at) + digit + VAULT.slice(at + 1);
    // One digit of the outer hex can change the case of an inner digit, which means the same.
    fc.pre(!(VAULT[at] === '6' && digit === '4'));
    expect(() => keyring.decrypt(altered)).toThrow(/damaged|altered/);
  };
  const position = fc.integer({ min: VAULT.indexOf('\n'), max: VAULT.length - 1 });
  fc.assert(fc.property(position, fc.constantFrom(...'0123456789abcdef'), holds), { seed: 1, numRuns: 40 });
});

const forms = [
  ['a byte order mark and CRLF', `\ufeff${VAULT.replaceAll('\n', '\r\n')}`],
  ['indentation', VAULT.replace(/^/gm, '   ')],
];

for (const [form, text] of forms) {
  test(`vault: one saved with ${form} opens`, async () => {
    expect(String((await keyringOf()).decrypt(Buffer.from(text)))).toBe('key: planted-secret\n');
  });
}

const refusals = [
  ['a wrong password', sealed('a', 'other'), 'vault-wrong-password'],
  ['a merge conflict', VAULT.replace('\n', '\n<<<<<<< HEAD\n'), 'vault-damaged'],
  ['a header alone', '$ANSIBLE_VAULT;1.1;AES256\n', 'vault-damaged'],
  ['the format of 2014', VAULT.replace('1.1;AES256', '1.0;AES'), 'vault-format'],
  ['plain text', 'a: 1', 'not-a-vault'],
];

test('vault: a byte order mark in the password is named', async () => {
  const keyring = await keyringOf(`\ufeff${PASSWORD}`);
  const diagnostic = expect.objectContaining({ hint: expect.stringContaining('byte order mark') });
  expect(() => keyring.decrypt(VAULT)).toThrow(expect.objectContaining({ diagnostic }));
});

for (const [cause, text, code] of refusals) {
  test(`vault: ${cause} is named`, async () => {
    const keyring = await keyringOf();
    expect(() => keyring.decrypt(text)).toThrow(expect.objectContaining({ code }));
  });
}

test('fettle-vault changes no file when one of several is bad', async () => {
  const { vault, read } = project({ good: VAULT, bad: sealed('a', 'other') });
  const { rc, stderr } = await vault('decrypt', 'good', 'bad');
  expect([rc, read('good')]).toEqual([1, VAULT]);
  expect(stderr).toMatch(/bad.*password is wrong/);
});

test('fettle-vault reads an executable password file that is not a program', async () => {
  const { cwd, vault } = project({ secret: VAULT });
  chmodSync(join(cwd, 'pass'), 0o755);
  expect(await vault('view', 'secret')).toEqual({ rc: 0, stdout: 'key: planted-secret\n', stderr: '' });
});

test("fettle-vault edit leaves neither the plaintext nor the editor's copies", async () => {
  const editor = '#!/bin/sh\ncp "$1" "$1.swp"; stat -c %a "$1" "${1%/*}" >> "$1"';
  const { vault, leftovers } = project({ secret: VAULT, editor });
  await vault('edit', 'secret');
  expect((await vault('view', 'secret')).stdout).toBe('key: planted-secret\n600\n700\n');
  expect(leftovers()).toEqual([]);
});

test('fettle-vault edit keeps both versions when the file changes meanwhile', async () => {
  const editor = '#!/bin/sh\ncp theirs secret; echo mine > "$1"';
  const theirs = sealed('theirs');
  const { vault, read } = project({ secret: VAULT, theirs, editor });
  const { rc, stderr } = await vault('edit', 'secret');
  expect([rc, read('secret')]).toEqual([1, theirs]);
  expect((await vault('view', /secret\.edited-\d+/.exec(stderr)[0])).stdout).toBe('mine\n');
});

test('fettle-vault edit saves nothing and leaves nothing after Ctrl-C', async () => {
  const editor = '#!/bin/sh\necho half > "$1"; echo editing; exec sleep 60';
  const { options, read, leftovers } = project({ secret: VAULT, editor });
  const run = inTerminal(['fettle-vault', 'edit', 'secret'], options);
  await run.expect('Vault password: ');
  run.type(`${PASSWORD}\r`);
  await run.expect('editing');
  expect(leftovers()).toHaveLength(1);
  run.type('\x03');
  const { rc, output } = await run.finished;
  expect([rc, read('secret'), leftovers()]).toEqual([99, VAULT, []]);
  expect(output).not.toContain(PASSWORD);
});

test('fettle-vault create asks for a new password twice', async () => {
  const { cwd, options } = project({});
  const run = inTerminal(['fettle-vault', 'create', 'new'], options);
  await run.expect('New Vault password: ');
  run.type('one\r');
  await run.expect('Confirm New Vault password: ');
  run.type('two\r');
  await run.expect('the two passwords differ');
  expect([(await run.finished).rc, existsSync(join(cwd, 'new'))]).toEqual([1, false]);
});

test('vault: a key is derived once for all hosts, off the main thread, and only for a value that is used', async () => {
  const inline = (name) => `${name}: !vault |\n${sealed(`${name}-secret`).replace(/^(?=.)/gm, '  ')}`;
  const files = {
    pass: PASSWORD,
    'group_vars/all.yml': inline('used') + inline('unused'),
    'site.yml': `${PLAY}  tasks: [{assert: {that: used == 'used-' ~ 'secret'}}]`,
  };
  const [inPlace, inThread] = [vi.spyOn(crypto, 'pbkdf2Sync'), vi.spyOn(crypto, 'pbkdf2')];
  onTestFinished(() => vi.restoreAllMocks());
  const settings = { vaultPasswordFile: 'pass' };
  const { lines } = await play(files, { hosts: 'a,b,', settings, showSecrets: true });
  expect(lines).toEqual(['a: assert: ok', 'b: assert: ok']);
  expect([inPlace.mock.calls.length, inThread.mock.calls.length]).toEqual([0, 1]);
});
