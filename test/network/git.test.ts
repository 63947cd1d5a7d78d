import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import git from '../../plugins/module/network/git.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { runTask, treeOf } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { listen } from '../support/ports.ts';

const CONFIG = '[user]\nname = Mira\nemail = mira@example.test\n[protocol "file"]\nallow = always\n';

/** `origin` has the commits one (tag v1) and two on main, and three on next. */
function world(setup = '') {
  const folder = scratch({ '.gitconfig': CONFIG, ssh: '#!/bin/sh\necho "$@" >"$HOME/ssh-args"; exit 1\n' });
  const env = { HOME: folder, GIT_CONFIG_NOSYSTEM: '1', GIT_SSH: `${folder}/ssh`, no_proxy: '*' };
  const prelude =
    'commit() { echo "$1" >"${2:-origin}/version"; git -C "${2:-origin}" add .; git -C "${2:-origin}" commit -qm "$1"; }';
  const shell = (script) =>
    String(
      execFileSync('sh', ['-ec', `${prelude}\n${script}`], {
        cwd: folder,
        env: { ...process.env, ...env },
        stdio: 'pipe',
      }),
    ).trim();
  shell(`git init -qb main origin; commit one; git -C origin tag -am v1 v1; commit two
    git -C origin checkout -qb next; commit three; git -C origin checkout -q main\n${setup}`);
  const host = localHost({ cwd: folder, env });
  const run = (args, check = false) =>
    runTask(git, { repo: `${folder}/origin`, dest: 'a b', ...args }, { host, check });
  const version = () => readFileSync(`${folder}/a b/version`, 'utf8').trim();
  const converges = async (args) => {
    const before = treeOf(folder);
    const predicted = await run(args, true);
    expect(treeOf(folder), 'check mode changes nothing').toEqual(before);
    const result = await run(args);
    expect([predicted.changed, predicted.after], 'check mode predicts the real run').toEqual([
      result.changed,
      result.after,
    ]);
    expect(await run(args), 'a second run').toMatchObject({
      changed: false,
      before: result.after,
      after: result.after,
    });
    return result;
  };
  return { folder, host, shell, run, version, converges };
}

describeWith({ packages: ['git', 'gpg', 'gpg-agent'] }, 'git', () => {
  test.each([
    ['a full clone', {}],
    ['a shallow clone', { depth: 1 }],
    ['a single branch', { single_branch: true, remote: 'upstream' }],
  ])('moves %s between versions', async (_, args) => {
    const { shell, converges, version } = world();
    for (const [setup, wanted, content] of [
      ['', 'HEAD', 'two'],
      ['commit four', 'HEAD', 'four'],
      ['', 'v1', 'one'],
      ['', 'next', 'three'],
      ['git -C origin branch -f next main~1', 'HEAD', 'two'],
    ]) {
      shell(setup);
      expect(await converges({ ...args, version: wanted })).toMatchObject({ changed: true });
      expect(version()).toBe(content);
    }
    expect(shell('git -C "a b" rev-parse --abbrev-ref HEAD @{u}')).toBe(`next\n${args.remote ?? 'origin'}/next`);
    expect(shell('git -C "a b" rev-parse --is-shallow-repository')).toBe(String('depth' in args));
  });

  test.each([{}, { depth: 1 }])('shows a commit that is still to come in check mode, with %o', async (args) => {
    const { folder, host, shell, run } = world();
    await run(args);
    shell('commit four');
    const before = treeOf(folder);
    const task = { repo: `${folder}/origin`, dest: 'a b', ...args };
    const { diffs } = await runTask(git, task, { host, check: true, diff: true });
    expect(diffs[0].prepared).toMatch(/-two\n\+four\n$/);
    expect(treeOf(folder)).toEqual(before);
  });

  test('finds a commit that only a refspec brings', async () => {
    const { shell, converges, version } = world(
      'git -C origin update-ref refs/pull/1 next; git -C origin branch -D next',
    );
    await converges({});
    await converges({ version: shell('git -C origin rev-parse refs/pull/1'), refspec: '+refs/pull/*:refs/pull/*' });
    expect(version()).toBe('three');
  });

  test('discards edits and follows a moved tag only by force', async () => {
    const { shell, run, converges, version } = world();
    await run({ version: 'v1' });
    shell('echo mine >"a b/version"');
    await expect(run({ version: 'next' })).rejects.toThrow('Local modifications exist');
    expect(version()).toBe('mine');
    await converges({ version: 'v1', force: true });
    shell('git -C origin tag -f v1 next');
    await expect(run({ version: 'v1' })).rejects.toThrow('would clobber existing tag');
    await converges({ version: 'v1', force: true });
    expect(version()).toBe('three');
  });

  test('keeps a bare repository up to date, and follows a new URL', async () => {
    const { folder, shell, converges } = world();
    await converges({ bare: true });
    shell('commit four; cp -r origin copy');
    expect(await converges({ bare: true })).toMatchObject({ after: shell('git -C origin rev-parse main') });
    expect(await converges({ bare: true, repo: `${folder}/copy` })).toMatchObject({
      changed: true,
      remote_url_changed: true,
    });
  });

  test('reports that a bare repository moved, though the HEAD of its remote is lost', async () => {
    const { shell, converges } = world();
    await converges({ bare: true });
    shell('commit four; git -C origin symbolic-ref HEAD refs/heads/lost');
    expect(await converges({ bare: true })).toMatchObject({
      changed: true,
      after: shell('git -C origin rev-parse main'),
    });
  });

  test('checks out submodules at their recorded or their newest commit', async () => {
    const { shell, run, converges } = world(`git init -qb main lib; commit old lib
      git -C origin submodule add -b main "$PWD/lib"; commit with-lib; commit new lib`);
    await converges({ recursive: false });
    expect(await converges({})).toMatchObject({ submodules_changed: true });
    expect(shell('cat "a b/lib/version"')).toBe('old');
    expect(await converges({ track_submodules: true })).toMatchObject({ changed: true });
    expect(shell('cat "a b/lib/version"')).toBe('new');
    expect(await run({ track_submodules: true })).toMatchObject({ changed: false });
  });

  test('writes an archive, moves its data elsewhere, and obeys umask', async () => {
    const { folder, shell, converges } = world();
    const args = { archive: 'out/app.tar.gz', archive_prefix: 'app/', umask: '077' };
    await converges(args);
    expect(shell('tar -xOf out/app.tar.gz app/version')).toBe('two');
    expect(statSync(`${folder}/a b/version`).mode & 0o777).toBe(0o600);
    expect(await converges({ ...args, separate_git_dir: 'data' })).toMatchObject({ git_dir_now: `${folder}/data` });
    expect(shell('cat "a b/.git"')).toBe(`gitdir: ${folder}/data`);
  });

  test('checks out nothing that is not signed', async () => {
    const { folder, shell, run, version } =
      world(`gpg --batch --passphrase '' --quick-gen-key mira@example.test ed25519 sign never
      git -C origin tag -sm signed -u mira@example.test signed`);
    onTestFinished(() => void shell('gpgconf --kill all'));
    await expect(run({ verify_commit: true })).rejects.toThrow('Failed to verify GPG signature');
    expect(existsSync(`${folder}/a b/version`)).toBe(false);
    const signed = { verify_commit: true, version: 'signed' };
    await expect(run({ ...signed, gpg_allowlist: 'ABCD' })).rejects.toThrow('gpg_allowlist does not include');
    await run({ ...signed, gpg_allowlist: shell(`gpg -k --with-colons | awk -F: '/^fpr/ { print $10 }'`) });
    expect(version()).toBe('two');
  });

  test("keeps a URL's password out of every argument", async () => {
    const { folder, host, shell, converges, version } = world('git -C origin update-server-info');
    const server = createServer(({ url, headers }, response) => {
      const path = `${folder}/origin/.git${url.replace(/\?.*/, '')}`;
      if (headers.authorization !== `Basic ${btoa("mira:it's secret")}`) {
        response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="x"' });
      } else if (existsSync(path)) response.write(readFileSync(path));
      else response.writeHead(404);
      response.end();
    });
    const repo = `http://mira:it's%20secret@127.0.0.1:${await listen(server)}/`;
    const run = vi.spyOn(host, 'run');
    await converges({ repo });
    shell('commit four; git -C origin update-server-info');
    await converges({ repo });
    expect(version()).toBe('four');
    expect(shell('git -C "a b" config --get-all remote.origin.url')).toBe(repo);
    expect(run.mock.calls.map(([{ argv }]) => argv).join()).not.toContain('secret');
  });

  test('does not take a remote whose HEAD is lost for an empty one', async () => {
    const { run } = world('git -C origin symbolic-ref HEAD refs/heads/gone');
    await expect(run({})).rejects.toThrow('names a branch that it does not have');
  });

  test.each(['status', 'ls-remote'])('fails when it does not understand git %s', async (verb) => {
    const { run } = world();
    await run({});
    const folder = scratch({ git: `#!/bin/sh\n[ "$1" = ${verb} ] && echo other words || exec git "$@"\n` });
    await expect(run({ executable: `${folder}/git` })).rejects.toThrow(`the answer of git ${verb}: other words`);
  });

  test('gives ssh its options, and takes no version for an option', async () => {
    const { shell, run } = world();
    const args = { repo: 'ssh://127.0.0.1/app', key_file: '/my key', accept_newhostkey: true, ssh_opts: '-4' };
    await expect(run(args)).rejects.toThrow('Could not read from remote');
    expect(shell('cat ssh-args')).toMatch(
      /^-4 -o StrictHostKeyChecking=accept-new -i \/my key -o IdentitiesOnly=yes -o BatchMode=yes /,
    );
    await expect(run({ version: '--upload-pack=x' })).rejects.toThrow('cannot be a version');
  });
});
