import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, execute, REPOSITORY, scratch } from '../support/cli.ts';

const example = (path) => join(REPOSITORY, 'examples', path);

test('the example plugins run, and the callback notifies once it is enabled', async () => {
  const cwd = scratch({ 'bin/notify-send': '#!/bin/sh\necho "$1: $2" >>"$HOME/notified"\n' });
  const env = { PATH: `${cwd}/bin:${process.env.PATH}`, ANSIBLE_CALLBACKS_ENABLED: 'desktop' };
  const run = () =>
    cli(['fettle-playbook', example('plugins/site.yml'), '-e', `gitconfig=${cwd}/gitconfig`], { cwd, env });
  const said = Array.from(
    (await run()).stdout.matchAll(/^ok: \[localhost\] => (\{[\s\S]*?^\})/gm),
    ([, json]) => JSON.parse(json).msg,
  );
  expect(said).toEqual([
    ['i-01'],
    '2024-02-29 23:30:00',
    expect.arrayContaining(['ansible_date_time.tz', 'ansible_date_time.tz_offset']),
  ]);
  await run();
  expect(readFileSync(join(cwd, 'gitconfig'), 'utf8')).toContain('email = ops@example.test');
  expect(readFileSync(join(cwd, 'gitconfig.env'), 'utf8')).toBe('EDITOR=vi\n');
  expect(readFileSync(join(cwd, 'notified'), 'utf8')).toBe(
    'Playbook finished: 1 changed, 0 failed, of 1\nPlaybook finished: 0 changed, 0 failed, of 1\n',
  );
});

test('the example inventory groups hosts by their tags, and asks its service once', async () => {
  let requests = 0;
  const machines = [
    { name: 'a', address: '192.0.2.1', tags: { role: 'web', zone: 'eu-1' } },
    { name: 'b', address: '192.0.2.2', tags: { role: 'web', zone: 'us-1' } },
  ];
  const server = createServer((_, response) => response.end(JSON.stringify(machines), () => requests++)).listen(
    0,
    '127.0.0.1',
  );
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const options = { cwd: scratch(), env: { MACHINES_URL: `http://127.0.0.1:${server.address().port}/` } };
  const hosts = async (pattern) =>
    (await cli(['fettle', pattern, '-i', example('inventory/tags.mjs'), '--list-hosts'], options)).stdout.match(
      /(?<=^ {4})\w+/gm,
    );
  expect([await hosts('role_web'), await hosts('role_web:&zone_us_1'), requests]).toEqual([['a', 'b'], ['b'], 1]);
});

test('the example program prints only what it chooses to', async () => {
  const cwd = scratch({ hosts: 'web1 ansible_connection=local\n' });
  const { rc, stdout, stderr } = await execute([process.execPath, example('api/uptime.mjs'), 'hosts'], { cwd });
  expect([rc, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/^1 of 1 hosts answer\nweb1 is up for \d+ s\n$/);
});
