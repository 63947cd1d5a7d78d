import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hasDependencies } from '../../plugins/module/packages/pip/dependencies.ts';
import { parseInstalled } from '../../plugins/module/packages/pip/requirements.ts';
import { meets } from '../../plugins/module/packages/pip/version.ts';
import { describeWith } from '../support/packages.ts';

const OTHERS = `/p/lib-1.5.dist-info
/p/lib-1.5.dist-info/METADATA:Requires-Dist: app
/p/lib-1.5.dist-info/METADATA:Requires-Dist: gone; extra == 'more'
/p/egg-1.0.egg-info
/p/egg-1.0.egg-info/requires.txt:lib
/p/egg-1.0.egg-info/requires.txt:[:python_version < "3"]
/p/egg-1.0.egg-info/requires.txt:gone
/p/egg-1.0.egg-info/requires.txt:[more]
/p/egg-1.0.egg-info/requires.txt:gone`;

test.each([
  ['Lib (>=1, <2)', true],
  ['lib>=2', false],
  ['lib[more]', false],
  ['egg', true],
  ['egg[more]', false],
  ['gone', false],
  ['lib @ https://example.com/lib.whl', false],
  ['gone; extra == "test"', true],
  ['gone; python_version < "3.9"', true],
  ['gone; python_version >= "3.9"', false],
  ['gone; python_full_version < "3.11.3"', false],
  ['gone; (sys_platform == "win32" or os_name == "nt") and python_version > "3"', true],
  ['gone; platform_system == "Windows" or platform_machine == "x86_64"', false],
  ['gone; "arm" in platform_machine', false],
])('a package that requires %s is complete: %s', (requirement, isComplete) => {
  const listing = `/p/app-1.0.dist-info\n/p/app-1.0.dist-info/METADATA:Requires-Dist: ${requirement}\n${OTHERS}`;
  expect(hasDependencies('app', parseInstalled(listing), { version: '3.11', kernel: 'Linux' })).toBe(isComplete);
});

const ASK_PIP = `import json, sys
from pip._vendor.packaging.specifiers import Specifier
print(json.dumps([Specifier(o + b).contains(v, prereleases=True) for v, o, b in json.load(sys.stdin)]))`;

describeWith({ packages: ['python3-pip'] }, 'versions', () => {
  test('meet a clause when pip says that they do', () => {
    const release = fc.array(fc.nat(2), { minLength: 2, maxLength: 3 }).map((parts) => parts.join('.'));
    const ending = fc.constantFrom('', '', 'a1', 'rc2', '.post1', '.dev3', 'b1.dev1', '.post1.dev1');
    const version = fc.tuple(release, ending).map((parts) => parts.join(''));
    const clause = fc.oneof(
      fc.tuple(fc.constantFrom('==', '!=', '<', '<=', '>', '>=', '~='), version),
      fc.tuple(
        fc.constantFrom('==', '!='),
        release.map((prefix) => `${prefix}.*`),
      ),
    );
    const judged = fc
      .sample(fc.tuple(version, clause), { seed: 1, numRuns: 3000 })
      .map((row) => row.flat())
      .filter((row) => meets(...row) !== undefined);
    const answers = JSON.parse(execFileSync('/usr/bin/python3', ['-c', ASK_PIP], { input: JSON.stringify(judged) }));
    expect(judged.length).toBeGreaterThan(2500);
    expect(judged.filter((row, i) => meets(...row) !== answers[i])).toEqual([]);
  });
});
