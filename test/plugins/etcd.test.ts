import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { runModule, toPlain } from 'fettle';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { freePort, listen } from '../support/ports.ts';

describeWith({ packages: ['etcd-server'] }, 'the etcd lookup', () => {
  test('reads keys and directories from a real server, by either API', async () => {
    const cwd = scratch();
    const [url, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const addresses = { 'listen-client-urls': url, 'advertise-client-urls': url, 'listen-peer-urls': peers };
    const flags = Object.entries(addresses).map(([name, value]) => `--${name}=${value}`);
    const server = spawn('etcd', [...flags, '--enable-v2', '--heartbeat-interval=20', '--election-timeout=100'], {
      cwd,
      stdio: 'ignore',
    });
    onTestFinished(() => void server.kill('SIGKILL'));
    const store = async (path, method, body) => expect((await fetch(url + path, { method, body })).ok).toBe(true);
    await vi.waitFor(() => store('/v2/keys/app/db/port', 'PUT', new URLSearchParams({ value: '5432' })), {
      timeout: 60_000,
    });
    await store('/v3/kv/put', 'POST', JSON.stringify({ key: btoa('colour'), value: btoa('teal') }));

    const ask = async (terms) => {
      const call = { pattern: 'localhost', module: 'debug', args: `msg="{{ query('etcd', ${terms}) }}"` };
      const { results } = await runModule(call, { cwd, env: { ANSIBLE_ETCD_URL: url } });
      return toPlain(results[0].result).msg;
    };
    expect(await ask("'app/db/port', 'app', 'absent', version='v2'")).toEqual([
      '5432',
      { db: { port: '5432' } },
      'ENOENT',
    ]);
    expect(await ask("'colour', 'absent', version='v3'")).toEqual(['teal', 'ENOENT']);
    expect(await ask("'colour'")).toMatch(/v1 API: HTTP error 404/);
  });
});

test.each(['v2', 'v3'])("the etcd lookup does not take another server's JSON for an answer, by %s", async (version) => {
  const url = `http://127.0.0.1:${await listen(createServer((_, response) => response.end('{}')))}`;
  const args = `msg="{{ query('etcd', 'a', version='${version}') }}"`;
  const call = { pattern: 'localhost', module: 'debug', args };
  const { results } = await runModule(call, { cwd: scratch(), env: { ANSIBLE_ETCD_URL: url } });
  expect(toPlain(results[0].result).msg).toContain("the answer is not etcd's");
});
