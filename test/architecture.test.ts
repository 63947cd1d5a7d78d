import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from './support/cli.ts';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(REPOSITORY, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

/** Each import of the project's own code, as [importer, imported]. */
const importsIn = (folder) =>
  filesIn(folder, '.ts').flatMap((file) =>
    Array.from(
      read(file).matchAll(/(?:^(?:import|export|\}).* from |import\()'(\.[^']*|fettle[^']*)'/gm),
      ([, path]) => [file, path.startsWith('.') ? join(dirname(file), path) : path],
    ),
  );

test('imports in src/ point down the table in docs/architecture.md', () => {
  const parts = Array.from(read('docs/architecture.md').matchAll(/^\| `([\w.-]+)` \|/gm), ([, part]) => part);
  const level = (path) => (path.startsWith('src/') ? parts.indexOf(path.split('/')[1]) : -1);
  const upward = importsIn('src').filter(
    ([from, to]) => to !== 'package.json' && (level(from) < 0 || level(to) < level(from)),
  );
  expect(upward).toEqual([['src/builtins.ts', 'plugins/index.ts']]);
});

test('the built-in plugins reach src/ only through its entries', () => {
  expect(importsIn('plugins').filter(([, to]) => !/^(fettle\/(plugin|internal)$|plugins\/)/.test(to))).toEqual([]);
});

test('no family of modules imports from another', () => {
  const familyOf = (path) => /^plugins\/module\/(?!shared\/)(\w+)\//.exec(path)?.[1];
  const across = ([from, to]) => familyOf(to) && familyOf(from) !== familyOf(to) && from !== 'plugins/module/index.ts';
  expect(importsIn('plugins').filter(across)).toEqual([]);
});

test('a task is run without the Run, and waits and asks only through the gate', () => {
  expect(importsIn('src/executor/task').filter(([, to]) => to === 'src/executor/run/run.ts')).toEqual([]);
  const files = ['src/executor', 'plugins/module', 'plugins/action'].flatMap((folder) => filesIn(folder, '.ts'));
  const direct = files.filter((file) => /setTimeout as |terminal\.ask\(/.test(read(file)));
  expect(direct).toEqual(['src/executor/effects/gate.ts']);
});

test('no circle of imports joins two folders', () => {
  const imported = new Map();
  for (const [from, to] of [...importsIn('src'), ...importsIn('plugins')].map((pair) => pair.map(dirname))) {
    if (from !== to) imported.set(from, (imported.get(from) ?? new Set()).add(to));
  }
  const reachesItself = (folder) => {
    const reached = new Set(imported.get(folder));
    for (const next of reached) for (const further of imported.get(next) ?? []) reached.add(further);
    return reached.has(folder);
  };
  expect([...imported.keys()].filter(reachesItself)).toEqual([]);
});

test("no code turns a reply's bytes into text by a way that loses some", () => {
  // Latin-1 and base64 lose nothing.
  const lossy =
    /(?:stdout|stderr)Bytes(?:\s*\.toString\((?!'latin1'|'base64')|\})|String\([\w.?]*(?:stdout|stderr)Bytes\)/;
  const files = [...filesIn('src', '.ts'), ...filesIn('plugins', '.ts')];
  expect(files.filter((file) => lossy.test(read(file)))).toEqual([]);
});

test('modules leave check mode to converge, except where Ansible does something else in it', () => {
  const reasons = {
    'commands/execute.ts': 'is skipped, unless creates or removes can tell, and words its messages otherwise',
    'commands/raw.ts': 'is skipped without a message',
    'commands/reboot.ts': 'reports a reboot without connecting',
    'commands/script.ts': 'is skipped, unless creates or removes can tell',
    'commands/shutdown.ts': 'accepts the local connection',
    'commands/wait-for-connection.ts': 'is skipped without a message',
    'devices/cli-command.ts': 'allows only show commands',
    'devices/cli-config.ts': 'sends lines to a device, and no steps to a shell',
    'devices/net-get.ts': 'writes on the controller, and sends no steps to a shell',
    'devices/net-put.ts': 'sends a file to a device, and no steps to a shell',
    'files/editors/document.ts': "does not look up a new file's owners, and leaves them out of the diff",
    'files/file/links.ts': 'accepts an unknown owner for a link that is missing',
    'files/file/read.ts': "does not look up a new path's owners",
    'files/unarchive/index.ts': 'is skipped for a URL or a tar file',
    'files/windows/install.ts': 'converge works through a POSIX shell',
    'files/windows/win-copy.ts': 'converge works through a POSIX shell',
    'network/get-url.ts': 'asks with HEAD, and downloads nothing',
    'system/authorized-key.ts': 'accepts an unknown user if there is a path',
  };
  // As a property, or taken out of an object.
  const readsCheck = /\.check\b|[{,]\s+check\b[^{}]*\}(?: =|: \w)/;
  const files = ['plugins/module', 'plugins/action', 'src/toolkit'].flatMap((folder) => filesIn(folder, '.ts'));
  expect(files.filter((file) => readsCheck.test(read(file))).sort()).toEqual(
    Object.keys(reasons).map((name) => `plugins/module/${name}`),
  );
});
