import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bytesToText, FettleError, fromPlain, isDict, textToBytes, toPlain } from 'fettle/plugin';
import { expect } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { runModule } from '../../src/plugin/run-module.ts';
import { Secrets } from '../../src/secrets/secrets.ts';
import { localHost } from './host.ts';

let settings;

function controller() {
  settings ??= loadSettings({ env: {}, cwd: '/', report() {} });
  const readSource = (path) => ({ path, text: readFileSync(path, 'utf8') });
  const files = { readBytes: (path) => readFileSync(path), readSource, isEncrypted: () => false };
  return { settings, files, secrets: new Secrets(), report() {}, log() {} };
}

/**
 * Runs a module as a task would, and gives its result as plain data, with `warnings` and `diffs` if it had any.
 * A failure is thrown. `folder` holds the task's own files; the other options replace parts of the TaskContext.
 */
export async function runTask(module, args, { host = localHost(), folder = '/', ...overrides } = {}) {
  const warnings = [];
  const diffs = [];
  const context = {
    controller: controller(),
    hostName: 'box',
    host: await host,
    check: false,
    diff: false,
    signal: new AbortController().signal,
    searchPath: [folder],
    findFile(_kind, name) {
      if (existsSync(resolve(folder, name))) return resolve(folder, name);
      throw new FettleError({ code: 'file-not-found', summary: `no file ${name}` });
    },
    sessionKind: async () => 'posix',
    connectionDetails: async () => ({ connection: 'local', address: 'localhost', sshArgs: [] }),
    transferEnds: async () => ({ origin: await host, isFromController: true }),
    pythonVersionOf: () => undefined,
    wait: (seconds) => sleep(Math.max(seconds, 0) * 1000, undefined, { signal: context.signal }),
    beforeWriting() {},
    inTurnOnly() {},
    show() {},
    warn: (message) => warnings.push(message),
    addDiff: (diff) => diffs.push(...toPlain(fromPlain([diff].flat()))),
    ...overrides,
  };
  const remoteTmp = (name) => (name === 'ansible_remote_tmp' ? (context.host.tmp ?? '/var/tmp') : undefined);
  context.hostTemplar ??= context.templar ?? { settle: async (render) => render(), variable: remoteTmp };
  const result = await runModule(module, fromPlain(args), context);
  return {
    changed: false,
    ...toPlain(isDict(result) ? result : fromPlain(result)),
    ...(warnings.length > 0 && { warnings }),
    ...(context.diff && { diffs }),
  };
}

/** Everything under a folder, by relative path: type and mode, owner, and a link's target or a file's checksum. */
export function treeOf(folder) {
  const describe = (name) => {
    const path = textToBytes(name);
    const status = lstatSync(path);
    const content = status.isFile() ? createHash('sha1').update(readFileSync(path)).digest('hex') : '';
    return `${status.mode.toString(8)} ${status.uid}:${status.gid} ${status.isSymbolicLink() ? readlinkSync(path) : content}`;
  };
  const walk = (name) => {
    const path = join(folder, name);
    const below = lstatSync(textToBytes(path)).isDirectory()
      ? readdirSync(textToBytes(path), 'buffer').map(bytesToText).sort()
      : [];
    return [[name, describe(path)], ...below.flatMap((entry) => walk(join(name, entry)))];
  };
  return Object.fromEntries(walk('.'));
}

/**
 * Runs a module in check mode, for real, and again. Check mode must change nothing and predict the real run, diff
 * included, and the second run must change nothing. `watch` is a folder, or a function that gives the state to
 * compare. Gives the real run's result.
 */
export async function expectConverges(module, args, { watch, host = localHost(), ...options }) {
  const look = typeof watch === 'function' ? watch : () => treeOf(watch);
  const run = (check) => runTask(module, args, { host, check, diff: true, ...options });
  const before = await look();
  const predicted = await run(true);
  expect(await look(), 'check mode changes nothing').toEqual(before);
  const result = await run(false);
  expect(predicted.changed, 'check mode predicts the real run').toBe(result.changed);
  if (predicted.diffs.length > 0) expect(result.diffs, 'check mode predicts the diff').toMatchObject(predicted.diffs);
  const after = await look();
  if (!result.changed) expect(after, 'a run that reports no change makes none').toEqual(before);
  expect((await run(false)).changed, 'a second run reports no change').toBe(false);
  expect(await look(), 'a second run changes nothing').toEqual(after);
  return result;
}
