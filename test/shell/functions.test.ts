import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { functionsIn } from '../../src/session/library.ts';
import { sh, shellFunctions } from '../../src/session/script.ts';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { isShipped, projectFiles, shellScripts } from './sources.ts';

const FILE = `# About the file.
fettle_demo_short() { echo "$fettle_variable"; }

# About the function.
fettle_demo_long() {
  # About a line.
  fettle_variable=1; fettle_demo_short || {
    fettle_other_lent
  }
}

fettle_demo_unused() { :; }
`;

test('a script needs only the functions that it leads to, without their comments and indentation', () => {
  const folder = scratch({ 'shell/demo.sh': FILE, 'shell/other.sh': 'fettle_other_lent() { :; }\n' });
  const demo = shellFunctions(folder, 'demo', [shellFunctions(folder, 'other')('lent')]);
  expect(sh`${demo('long')}`.functions.map(({ name, body }) => [name, body.text])).toEqual([
    ['fettle_demo_short', 'echo "$fettle_variable";'],
    ['fettle_other_lent', ':;'],
    ['fettle_demo_long', 'fettle_variable=1; fettle_demo_short || {\nfettle_other_lent\n}'],
  ]);
});

test('a file is not read until a function is sent', () => {
  const script = sh`${shellFunctions('/nowhere', 'demo')('long')} word`;
  expect(script.text).toBe('fettle_demo_long word');
  expect(() => script.functions).toThrow('/nowhere/shell/demo.sh');
});

test('each function that the source names is defined, and each that is defined is used', () => {
  const defined = new Map(
    shellScripts()
      .filter(({ path, code }) => isShipped(path) && /^fettle_\w+\(\)/m.test(code))
      .flatMap(({ path }) => [...functionsIn(basename(path, '.sh'), join(REPOSITORY, dirname(path), '..'))]),
  );
  const source = projectFiles()
    .filter((path) => isShipped(path) && path.endsWith('.ts'))
    .map((path) => readFileSync(join(REPOSITORY, path), 'utf8'))
    .join('\n');
  const named = Array.from(source.matchAll(/(\w+) = shellFunctions\(import\.meta\.dirname, '(\w+)'/g)).flatMap(
    ([, getter, file]) =>
      Array.from(
        source.matchAll(new RegExp(`\\b${getter}\\('(\\w+)'\\)`, 'g')),
        ([, name]) => `fettle_${file}_${name}`,
      ),
  );
  const called = [...defined.values()].flatMap((body) => body.match(/(?<![$\w{])fettle_\w+(?![\w=])/g) ?? []);
  const chosenByPlatform = ['gnu', 'bsd', 'busybox'].map((tools) => `fettle_write_inherit_${tools}`);
  expect(new Set([...named, ...called, ...chosenByPlatform])).toEqual(new Set(defined.keys()));
});

test("each name of the session's that the source uses is known to the session's shell code", () => {
  const namesIn = (ending) =>
    projectFiles()
      .filter((path) => isShipped(path) && path.endsWith(ending))
      .flatMap((path) => readFileSync(join(REPOSITORY, path), 'utf8').match(/\b_f_\w+/g) ?? []);
  const known = new Set(namesIn('.sh'));
  expect(namesIn('.ts').filter((name) => !known.has(name))).toEqual([]);
});
