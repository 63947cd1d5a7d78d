import { readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, execute, scratch } from '../support/cli.ts';

test('fettle-links makes working links, mends those of an old installation, and removes only its own', async () => {
  const cwd = scratch({ '.local/fettle-bin/ansible-lint': 'theirs' });
  const folder = join(cwd, '.local/fettle-bin');
  symlinkSync('/gone/bin/fettle-vault', join(folder, 'ansible-vault'));
  expect(await cli(['fettle-links'], { cwd })).toMatchObject({ rc: 0, stderr: expect.stringContaining('export PATH') });
  expect((await execute([join(folder, 'ansible-vault'), '--version'], { cwd })).stdout).toMatch(/^ansible-vault \[/);
  expect(readdirSync(folder)).toHaveLength(10);
  await cli(['fettle-links', '--remove'], { cwd });
  expect(readdirSync(folder)).toEqual(['ansible-lint']);
});

test("fettle-links leaves Ansible's own commands alone, and then makes no link at all", async () => {
  const cwd = scratch({ 'bin/ansible-vault': 'theirs' });
  symlinkSync('/gone/pipx/ansible-pull', join(cwd, 'bin/ansible-pull'));
  const { rc, stderr } = await cli(['fettle-links', 'bin'], { cwd });
  expect([rc, stderr]).toEqual([1, expect.stringMatching(/ansible-pull, .*ansible-vault/)]);
  await cli(['fettle-links', '--remove', 'bin'], { cwd });
  expect(readdirSync(join(cwd, 'bin'))).toEqual(['ansible-pull', 'ansible-vault']);
  expect(readFileSync(join(cwd, 'bin/ansible-vault'), 'utf8')).toBe('theirs');
  expect(readlinkSync(join(cwd, 'bin/ansible-pull'))).toBe('/gone/pipx/ansible-pull');
});
