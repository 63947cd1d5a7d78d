import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withConsole } from 'fettle';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { inTerminal } from '../support/terminal.ts';

const FILES = { hosts: '[web]\na\nb\n[db]\nc\n' };
const COMMAND = ['fettle-console', '-i', 'hosts', '-c', 'local', '-u', 'me'];

async function typed(lines, ...flags) {
  const cwd = scratch(FILES);
  return { cwd, ...(await cli([...COMMAND, ...flags], { cwd, input: `${lines.join('\n')}\n` })) };
}

test('the console runs modules and commands on the chosen hosts, and keeps their variables after a failure', async () => {
  const lines = ['cd web', 'list', 'cd a', 'set_fact x=1', 'false', '# note', 'echo "{{ x }}" | tr 1 2', '!ping -V'];
  const { rc, stdout } = await typed([...lines, 'forks 2', 'become yes', 'exit', 'echo late']);
  expect(rc).toBe(0);
  expect(stdout).toMatch(/me@all \(3\)\[f:5\]\$ me@web \(2\)\[f:5\]\$ a\nb\n/);
  expect(stdout).toMatch(/a \| FAILED \| rc=1 .*a \| CHANGED \| rc=0 >>\n2\n.*a \| \w+ \| rc=.*\[f:2\]# $/s);
});

test('check mode can be turned on and off, but not by a slip', async () => {
  const touch = (name) => `file path=${name} state=touch`;
  const lines = [touch('1'), 'check nope', 'check nope', touch('2'), 'check no', touch('3'), 'check yes', touch('4')];
  const { cwd, stderr } = await typed(lines, 'a', '--check');
  expect(['1', '2', '3', '4'].filter((name) => existsSync(join(cwd, name)))).toEqual(['3']);
  expect(stderr.match(/neither yes nor no/g)).toHaveLength(2);
});

test('each call reads the files of the project as they are then', async () => {
  const cwd = scratch({ 'motd.j2': 'one' });
  await withConsole({ cwd, settings: { inventory: ['a,'], transport: 'local' } }, async (hosts) => {
    const call = (module, args) => hosts.run({ pattern: 'a', module, args });
    await call('template', `src=motd.j2 dest=${cwd}/motd`);
    writeFileSync(join(cwd, 'motd.j2'), 'two');
    await call('template', `src=motd.j2 dest=${cwd}/motd`);
  });
  expect(readFileSync(join(cwd, 'motd'), 'utf8')).toBe('two');
});

test('in a terminal, Ctrl-C ends only a line, Tab completes, and earlier lines come back', async () => {
  const run = inTerminal([...COMMAND, 'a', '--live'], { cwd: scratch(FILES) });
  const at = async (prompt, keys) => {
    await run.expect(prompt);
    run.type(keys);
  };
  await at('me@a (1)', 'echo $((40 + 2)); sleep 600\r');
  await at('42', '\x03');
  await at('me@a (1)', 'half typed\x03');
  await at(/\n.*me@a \(1\)/, 'cd w');
  await at('cd w', '\t');
  await at('eb', '\r');
  await at('me@web (2)', 'echo $((50 + 3))\r');
  await run.expect('53');
  await at('me@web (2)', '\x1b[A');
  await at('echo $((50 + 3))', '\x15\x04');
  expect((await run.finished).rc).toBe(0);
});
