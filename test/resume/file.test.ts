import { cpSync, lchownSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { restore, Storer } from '../../src/executor/journal/values.ts';
import { Float, tuple } from '../../src/values/value.ts';
import { cli } from '../support/cli.ts';
import { FRAGILE, log, playOf, project } from './support.ts';

const SITE = playOf([log('one'), FRAGILE, log('two')]);

describe('the file', () => {
  test('is private, and says its format', async () => {
    const site = project(SITE);
    expect((await site.start()).journal).toBe(site.path('journal'));
    expect(statSync(site.path('journal')).mode & 0o777).toBe(0o600);
    expect(JSON.parse(site.read('journal').split('\n')[0])).toMatchObject({ format: 'fettle journal', version: 2 });
  });

  test('takes the place of a finished journal, and of nothing else', async () => {
    const site = project(SITE);
    expect((await site.start({ journal: 'site.yml' })).error.code).toBe('not-a-saved-file');
    expect((await site.start({ journal: '.' })).error.message).toContain('not a regular file');
    expect(site.read('site.yml')).toBe(SITE);
    await site.start();
    expect((await site.start()).error.code).toBe('journal-unfinished');
    site.mend();
    await site.resume({ journal: './journal' });
    expect((await site.start()).logged).toEqual(['a:one', 'a:two']);
  });

  test("is reached through the user's own link, but is not made through one", async () => {
    const site = project(SITE);
    symlinkSync('journal', site.path('latest'));
    expect([(await site.start({ journal: 'latest' })).error.code, site.has('journal')]).toEqual([
      'journal-unusable',
      false,
    ]);
    await site.start();
    expect((await site.run({ resume: 'latest' })).exitCode).toBe(2);
  });

  test.runIf(process.getuid() === 0)("is not reached through another user's link", async () => {
    const site = project({ 'site.yml': SITE, empty: '' });
    symlinkSync('empty', site.path('journal'));
    lchownSync(site.path('journal'), 4321, 4321);
    expect([(await site.start()).error.message, site.read('empty')]).toEqual([
      expect.stringContaining('another user'),
      '',
    ]);
  });

  test('is not left by a run that never began', async () => {
    const site = project(playOf(['meta: nonsense']));
    expect([(await site.start()).error.code, site.has('journal')]).toEqual(['unknown-meta', false]);
  });

  test('serves one run at a time', async () => {
    const site = project(playOf(['shell: touch started; until [ -e go ]; do sleep 0.05; done']));
    const first = site.start();
    await expect.poll(() => site.has('started')).toBe(true);
    const others = [await site.resume({ interrupted: 'rerun' }), await site.start()];
    site.write('go', '');
    expect(others.map(({ error }) => error.code)).toEqual(['journal-in-use', 'journal-in-use']);
    expect((await first).exitCode).toBe(0);
  });

  test('stops its run if a run that the lock cannot reach adds to it', async () => {
    const { error, logged } = await project(playOf(['shell: echo >>journal', log('next')])).start();
    expect([error.code, logged]).toEqual(['journal-in-use', []]);
  });

  test.each([{}, { vaultPasswordFile: 'password' }])('can be resumed wherever it was cut: %j', async (settings) => {
    const tasks = [
      'set_fact: {x: "é{{ 1000000 | random }}"}',
      'copy: {content: "{{ item }}", dest: "f{{ item }}"}\nloop: [1, 2]',
      'assert: {that: x is defined}',
    ];
    const site = project({ 'site.yml': playOf(tasks), password: 'sesame' }, { settings });
    await site.start();
    const whole = readFileSync(site.path('journal'));
    const ends = [...whole.keys()].filter((at) => whole[at] === 10);
    for (const size of [0, 1, ...ends.flatMap((end) => [end - 9, end, end + 1])]) {
      site.write('journal', whole.subarray(0, Math.max(size, 0)));
      expect(await site.resume(), `cut at ${size}`).toMatchObject({ exitCode: 0, recap: { a: { ok: 3 } } });
      expect(await site.resume(), `resumed after a cut at ${size}`).toMatchObject({ exitCode: 0, results: [] });
    }
  });

  test.each([
    ['a changed byte', /\n(.)/, (_, first) => (first === 'A' ? '\nB' : '\nA'), 'journal-damaged'],
    ['a missing line', /\n.*/, '', 'journal-damaged'],
    ['a later format', '"version":2', '"version":3', 'saved-by-later-version'],
    ['a header that names no key', /,"local":.*?\}/, '', 'journal-damaged'],
    ['a header of another shape', /"local":.*?\}/, '"vault":7', 'journal-password'],
  ])('is refused with %s', async (_, from, to, code) => {
    const site = project(SITE);
    await site.start();
    site.edit('journal', from, to);
    expect((await site.resume()).error.code).toBe(code);
  });

  test('is said to be empty, since then everything runs', async () => {
    const site = project({ 'site.yml': playOf([log('one')]), journal: '' });
    expect(await site.resume()).toMatchObject({ logged: ['a:one'], codes: ['empty-journal'] });
  });

  test('may have been given other line ends', async () => {
    const site = project(SITE);
    await site.start();
    site.edit('journal', /\n/g, '\r\n');
    site.mend();
    expect((await site.resume()).logged).toEqual(['a:two']);
  });

  test('gives back any value as it was', () => {
    const scalar = fc.oneof(
      fc.constantFrom(null, true, false, '\udcff', 2n ** 70n),
      fc.integer(),
      fc.string({ unit: 'binary' }),
      fc.double().map((number) => new Float(number)),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        scalar,
        fc.array(tie('value')),
        fc.array(tie('value')).map(tuple),
        fc.array(fc.tuple(scalar, tie('value'))).map((entries) => new Map(entries)),
      ),
    }));
    const copy = (original) =>
      restore(JSON.parse(JSON.stringify(new Storer(undefined, '', false).value(original, ''))));
    fc.assert(
      fc.property(value, (original) => void expect(copy(original)).toStrictEqual(original)),
      { seed: 1, numRuns: 100 },
    );
  });
});

describe('the command line', () => {
  const playbook = (site, flags, env) =>
    cli(['fettle-playbook', '-i', 'a,', '-c', 'local', 'site.yml', ...flags], { cwd: site.cwd, env });

  test('with journal_folder, a failed run says how to carry on, and one that succeeds leaves nothing', async () => {
    const [site, env] = [project(SITE), { ANSIBLE_JOURNAL_FOLDER: 'journals' }];
    const first = await playbook(site, [], env);
    const flags = /to carry on, add (--resume) (\S+)/.exec(first.stderr).slice(1);
    site.mend();
    const { rc, stdout } = await playbook(site, flags, env);
    expect([first.rc, rc, site.read('log')]).toEqual([2, 0, 'a:one\na:two\n']);
    expect(stdout).toMatch(/a +: ok=3 +changed=3 +unreachable=0 +failed=0/);
    expect((await playbook(site, ['--check'], env)).rc).toBe(0);
    expect(readdirSync(site.path('journals'))).toEqual([]);
  });

  test.each([
    [['--resume', 'missing'], 1, 'cannot open the journal'],
    [['--interrupted', 'skip'], 5, 'need --resume FILE'],
    [['--resume', 'j', '--list-tasks'], 5, 'cannot be used with --list-tasks'],
    [['--journal', 'j', '--check'], 5, 'check mode'],
    [['--journal', 'j', '--resume', 'k'], 5, 'cannot have another'],
  ])('%j is refused', async (flags, code, message) => {
    const site = project(SITE);
    const { rc, stderr } = await playbook(site, flags);
    expect([rc, stderr, site.has('log')]).toEqual([code, expect.stringContaining(message), false]);
  });
});

// Never write these again: they stand for the journals that users have. New ones go beside them.
describe('a journal of an earlier release', () => {
  const folder = join(import.meta.dirname, 'fixtures');
  const options = { extraVars: ['release=7'] };
  const planKey = 'a key that is for these fixtures and nothing else';
  const siteWith = (journal, settings) => {
    const site = project({}, { hosts: 'a,b', settings });
    cpSync(join(folder, 'project'), site.cwd, { recursive: true });
    cpSync(join(folder, journal), site.path('journal'));
    return site;
  };

  test.each(readdirSync(folder).filter((name) => name.endsWith('.journal')))('can be resumed: %s', async (name) => {
    const site = siteWith(name, name.includes('vault') ? { vaultPasswordFile: 'password' } : { planKey });
    expect((await site.resume(options)).error.message).toContain('"Migrate" (site.yml) on a (item 2)');
    const { logged, recap, warnings } = await site.resume({ ...options, interrupted: 'rerun' });
    expect({ logged, recap, warnings }).toEqual(JSON.parse(site.read('expected.json')));
  });

  test.each(['1', '2'])('with a block that twice ran out of attempts can be resumed: format %s', async (format) => {
    const site = project({ made: '' }, { settings: { planKey } });
    cpSync(join(folder, 'until'), site.cwd, { recursive: true });
    cpSync(site.path(`${format}.journal`), site.path('journal'));
    site.mend();
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['look', 'end', 'restart'], warnings: [] });
  });

  test("in clear needs its machine's key, unless the user vouches for the tasks", async () => {
    const site = siteWith('1-clear-with-files.journal');
    expect((await site.resume(options)).error.message).toContain("another machine's key");
    const { logged } = await site.resume({ ...options, anyway: true, interrupted: 'rerun' });
    expect(logged).toEqual(JSON.parse(site.read('expected.json')).logged);
  });
});
