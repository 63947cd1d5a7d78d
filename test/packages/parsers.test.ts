import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findDigest } from '../../plugins/module/network/checksums.ts';
import { compareDebVersions } from '../../plugins/module/packages/apt/version.ts';
import { parseTransaction } from '../../plugins/module/packages/dnf/transaction.ts';
import { requirementsOf } from '../../plugins/module/packages/pip/requirements.ts';
import { compareRpmVersions } from '../../plugins/module/packages/rpm/version.ts';
import { armor, parseKeys, tryParseKeys } from '../../plugins/module/packages/shared/openpgp.ts';
import { withSection } from '../../plugins/module/packages/yum-repository.ts';
import { describeWith } from '../support/packages.ts';
import { fixture, SECOND_KEY, SUBKEY } from './support.ts';

function versionPairs(signs) {
  const tail = fc.string({ unit: fc.constantFrom('0', '1', '10', '09', 'a', 'B', '.', ...signs), maxLength: 4 });
  const version = fc.tuple(fc.constantFrom('', '', '', '1:'), tail, tail).map(([epoch, a, b]) => `${epoch}1${a}-1${b}`);
  return fc.sample(fc.tuple(version, version), { seed: 1, numRuns: 200 });
}

const ordersBy = (compare, pairs) => pairs.map(([a, b]) => `${Math.sign(compare(a, b)) + 0}\n`).join('');

describeWith({ packages: ['dpkg', 'rpm'] }, 'versions', () => {
  test('are ordered as dpkg orders them', () => {
    const pairs = versionPairs('~+');
    const ask = `while read -r a b; do
      if dpkg --compare-versions $a lt $b; then echo -1; elif dpkg --compare-versions $a gt $b; then echo 1; else echo 0; fi
    done`;
    const input = pairs.map((pair) => `${pair.join(' ')}\n`).join('');
    expect(ordersBy(compareDebVersions, pairs)).toBe(execFileSync('sh', ['-c', ask], { input, encoding: 'utf8' }));
  });

  test('are ordered as rpm orders them', () => {
    const pairs = versionPairs('~^_');
    const words = pairs.flatMap(([a, b]) => ['--eval', `%{lua:print(rpm.vercmp("${a}", "${b}"))}`]);
    expect(ordersBy(compareRpmVersions, pairs)).toBe(execFileSync('rpm', words, { encoding: 'utf8' }));
  });
});

test('an OpenPGP key has the fingerprints, expiry and armor that GnuPG gave it', () => {
  const text = readFileSync(fixture('renewed-key.asc'), 'utf8');
  const [key] = parseKeys(Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`), 'key');
  expect(key).toMatchObject({ fingerprints: [SECOND_KEY, SUBKEY], expires: Number.POSITIVE_INFINITY });
  expect(armor(key.bytes)).toBe(text);
  expect(parseKeys(readFileSync(fixture('expired-key.asc')), 'key')[0].expires).toBe(Date.UTC(2020, 11, 31) / 1000);
});

test('a damaged OpenPGP key is refused or kept whole', () => {
  const [{ bytes }] = parseKeys(readFileSync(fixture('expired-key.asc')), 'key');
  const place = fc.nat(bytes.length - 1);
  const survives = (at, byte, end) => {
    const damaged = Buffer.from(bytes.with(at, byte).subarray(0, end ?? undefined));
    const keys = tryParseKeys(damaged);
    if (keys) expect(Buffer.concat(keys.map((key) => key.bytes))).toEqual(damaged);
  };
  fc.assert(fc.property(place, fc.nat(255), fc.option(place, { freq: 2 }), survives), { seed: 1, numRuns: 500 });
});

test("dnf's table is read whatever its rows' shape", () => {
  const table = `
 Package    Arch    Version
                              Repo     Size
===========================================
Installing:
 a-very-long-name
            noarch  1:1.0-1   base    5.5 k
     replacing  old.noarch 0.9-1
Upgrading:
 tool       x86_64  0:2.0-1   base    1.0 M
   replacing tool x86_64 0:1.0-1 base 1.0 M
Enabling module streams:
 nodejs             18
Skipping packages with broken dependencies:
 broken     noarch  1.0-1     base    1.0 k

Transaction Summary`;
  expect(parseTransaction(table)).toEqual([
    { action: 'Installing', name: 'a-very-long-name', arch: 'noarch', evr: '1:1.0-1' },
    { action: 'Upgrading', name: 'tool', arch: 'x86_64', evr: '2.0-1' },
    { action: 'Enabling', name: expect.stringMatching(/^nodejs +18$/) },
  ]);
});

test.each([
  ['adds after a last line that is not ended', '[b]\nx = 1', '[a]\ny = 2\n\n', '[b]\nx = 1\n[a]\ny = 2\n\n'],
  [
    "keeps the other sections' bytes",
    '[a]\ny=1\n# on b\n[b]\r\nx=1\r\n',
    '[a]\ny = 2\n\n',
    '[a]\ny = 2\n\n# on b\n[b]\r\nx=1\r\n',
  ],
  [
    'leaves a section that says the same',
    '[a]\r\n# why\r\nz=1\r\ny=2\r\n',
    '[a]\ny = 2\nz = 1\n\n',
    '[a]\r\n# why\r\nz=1\r\ny=2\r\n',
  ],
  ['removes only its own', '[ab]\nx=1\n[a]\ny=1\n', '', '[ab]\nx=1\n'],
])('yum_repository %s', (_, text, section, expected) => {
  expect(withSection(text, 'a', section)).toBe(expected);
});

test.each([
  ['joins a range', ['a>1', '<2', '!=1.5', 'b'], undefined, ['a>1,<2,!=1.5', 'b']],
  ['joins extras', ['a[x', 'y]', 'b'], undefined, ['a[x,y]', 'b']],
  ['takes a range as version', ['a'], '>=2', ['a>=2']],
])('pip %s', (_, names, version, requirements) => {
  expect(requirementsOf(names, version)).toEqual(requirements);
});

test.each([
  ['a digest alone', 'ab12\r\n'],
  ["GNU's form", 'ff  my.tar.gz.sig\r\nab12  my.tar.gz\r\n'],
  ["BSD's form", 'SHA256 (other) = ff\nSHA256 (my.tar.gz) = ab12\n'],
])('a list of checksums may be %s', (_, list) => {
  expect(findDigest(list, 'my.tar.gz')).toBe('ab12');
});
