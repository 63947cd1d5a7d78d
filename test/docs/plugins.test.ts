import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as api from 'fettle/plugin';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { filesShownIn, read } from './pages.ts';

const SHOWN = filesShownIn('docs/plugins.md');

test('the page shows a plugin of every kind, and its modules are the examples', () => {
  const kinds = Object.keys(api).flatMap((name) => /^define(?!Options)(\w+)/.exec(name)?.[1].toLowerCase() ?? []);
  const folders = kinds.map((kind) => (kind === 'module' ? 'library' : `${kind}_plugins`));
  expect(Object.keys(SHOWN).map((path) => path.split('/')[0])).toEqual(expect.arrayContaining(folders));
  for (const path of ['library/env_setting.ts', 'library/git_identity.ts']) {
    expect(SHOWN[path]).toBe(read(`examples/plugins/${path}`));
  }
});

test("the page's plugins work together", async () => {
  const cwd = scratch({
    ...SHOWN,
    // These stand for programs that need root. They pass their first words on as a variable.
    'bin/ip': '#!/bin/sh\nexport VIA="$1 $2 $3"; shift 3; exec "$@"',
    'bin/setpriv': '#!/bin/sh\nexport AS="$2:$4"; shift 5; exec "$@"',
    'ansible.cfg': `[defaults]
inventory_plugins = inventory_plugins
cache_plugins = cache_plugins
fact_caching = one_file`,
    'fleet.yml': 'plugin: numbered\ncount: 2',
    'site.yml': `- hosts: web
  gather_facts: false
  strategy: one_by_one
  connection: netns
  vars: {live: "{{ 'blue' }}"}
  tasks:
    - pick_colour:
    - set_fact: {kept: "{{ number }}", cacheable: true}
    - {name: echo, shell: echo $VIA $AS, register: r, become: true, become_method: setpriv, become_user: app}
    - debug:
        msg: "{{ r.stdout }} {{ colour }} {{ backups | shorten(width=8) }} {{ 80 is privileged }} {{ lookup('revision', 'HEAD') }}"`,
  });
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.test', ...words], { cwd });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'a');
  const commit = String(git('rev-parse', 'HEAD')).trim();
  const env = { PATH: `${cwd}/bin:${process.env.PATH}` };
  const { rc, stdout, stderr } = await cli(['fettle-playbook', '-i', 'fleet.yml', 'site.yml'], { cwd, env });
  expect([rc, stderr], stdout).toEqual([0, '']);
  expect(stdout.match(/(?<="msg": ").*(?=")|.* was changed by .*/g)).toEqual(
    ['web1', 'web2'].flatMap((host) => [
      `${host} was changed by echo`,
      `netns exec ${host} app:app green /srv/ba… True ${commit}`,
    ]),
  );
  expect(JSON.parse(readFileSync(join(cwd, 'facts.json'), 'utf8')).web2.kept).toBe(2);
});

test("fettle-doc shows the options of the page's module", async () => {
  const { stdout } = await cli(['fettle-doc', '-M', 'library', 'env_setting'], { cwd: scratch(SHOWN) });
  expect(stdout).toContain('The name of the setting.');
});

test('a module that forgets to read the content or to follow a link fails, and loses nothing', async () => {
  for (const [forgotten, path] of [
    ['content: true, ', 'real.env'],
    ['follow: true, ', 'link.env'],
  ]) {
    const cwd = scratch({ 'library/env_setting.ts': SHOWN['library/env_setting.ts'].replace(forgotten, '') });
    writeFileSync(join(cwd, 'real.env'), 'OLD=1\n');
    execFileSync('ln', ['-s', 'real.env', 'link.env'], { cwd });
    const call = ['-M', 'library', '-m', 'env_setting', '-a', `path=${cwd}/${path} name=A value=b`];
    const { rc, stdout } = await cli(['fettle', 'localhost', ...call], { cwd });
    expect([rc, readFileSync(join(cwd, path), 'utf8')]).toEqual([2, 'OLD=1\n']);
    expect(stdout).toContain(`the content of ${cwd}/${path} was not read`);
  }
});
