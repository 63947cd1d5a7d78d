import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import waitFor from '../../plugins/module/network/wait-for.ts';
import { scratch } from '../support/cli.ts';
import { runTask } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { withEnoughSeconds } from '../support/patience.ts';
import { listen } from '../support/ports.ts';
import { hostWith } from './servers.ts';

const greeter = () =>
  createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .write('READY 7\r\n'),
  );

describeWith({ packages: ['busybox'] }, 'wait_for', () => {
  describe.each([
    ['from the controller', 'local', []],
    ['with bash', 'ssh', ['bash', 'timeout']],
    ["with BusyBox's nc, and no timeout", 'ssh', ['bash', 'nc=busybox', 'true=/bin/true']],
  ])('%s', (_, connection, programs) => {
    test('sees a port open, greet and close', async () => {
      const server = greeter();
      const port = await listen(server);
      const options = { host: hostWith(programs), connectionDetails: async () => ({ connection }) };
      const wait = (args) => runTask(waitFor, { port, timeout: 0, ...args }, options);
      expect(await wait({ timeout: 60 })).toMatchObject({ changed: false, port, state: 'started' });
      await withEnoughSeconds((seconds) =>
        expect(wait({ state: 'stopped', timeout: seconds - 1 })).rejects.toThrow(
          `Timeout when waiting for 127.0.0.1:${port} to stop.`,
        ),
      );
      const greeting = { search_regex: 'READY (?P<n>\\d)', timeout: 30, sleep: 0 };
      expect(await wait(greeting)).toMatchObject({ match_groupdict: { n: '7' } });
      server.close();
      expect(await wait({ state: 'stopped' })).toMatchObject({ state: 'stopped' });
      await expect(wait({ msg: 'down' })).rejects.toThrow('down');
    });
  });

  test('does not take a port that it could not try for a closed one', async () => {
    const folder = scratch({ nc: '#!/bin/sh\necho "nc: invalid option -- w" >&2; exit 1\n' });
    const options = { host: hostWith([`nc=${folder}/nc`]), connectionDetails: async () => ({ connection: 'ssh' }) };
    const args = { port: await listen(greeter()), state: 'stopped' };
    await expect(runTask(waitFor, args, options)).rejects.toThrow('cannot try a port on this host: nc: invalid');
  });

  test('names the programs that a host lacks', async () => {
    const options = { host: hostWith([]), connectionDetails: async () => ({ connection: 'ssh' }) };
    await expect(runTask(waitFor, { port: await listen(greeter()) }, options)).rejects.toThrow('needs bash or nc');
  });

  test('counts the connections of a port', async () => {
    const port = await listen(greeter());
    const drained = (args) => runTask(waitFor, { port, state: 'drained', timeout: 0, ...args });
    await drained({});
    const client = connect(port, '127.0.0.1');
    await once(client, 'data');
    await expect(drained({})).rejects.toThrow('to drain');
    await expect(drained({ host: '0.0.0.0' })).rejects.toThrow('to drain');
    await drained({ exclude_hosts: 'localhost' });
    await drained({ exclude_hosts: ['fe80::1%br-lan', '::ffff:127.0.0.1%lo'] });
    await drained({ active_connection_states: 'SYN_SENT' });
    client.destroy();
  });

  test('keeps looking until a file matches, and until it is gone', async () => {
    const path = `${scratch({ log: 'starting\n' })}/log`;
    const matching = runTask(waitFor, { path, search_regex: '^(up)(x)?$', sleep: 0 });
    setTimeout(() => writeFileSync(path, 'starting\nup\n'), 50);
    expect(await matching).toMatchObject({ match_groups: ['up', null], state: 'file' });
    const gone = runTask(waitFor, { path, state: 'absent', sleep: 0 });
    setTimeout(() => rmSync(path), 50);
    expect(await gone).toMatchObject({ state: 'absent' });
  });
});
