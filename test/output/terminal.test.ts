import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli, execute, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { inTerminal } from '../support/terminal.ts';
import { commandsOnPath, play, playbookArgs } from './support.ts';

const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;

describe('in a terminal', () => {
  test('passwords are not echoed, and are masked afterwards', async () => {
    const cwd = scratch({ 'site.yml': play([{ command: 'echo first-secret second-secret' }]) });
    const run = inTerminal([...playbookArgs(), '-k', '-K', '-v'], { cwd });
    await run.expect('SSH password: ');
    run.type('first-secrex\x7ft\r');
    await run.expect('BECOME password[defaults to SSH password]: ');
    run.type('second-secret\r');
    const { rc, output } = await run.finished;
    expect(rc).toBe(0);
    expect(output).toContain('"stdout": "******** ********"');
    expect(output).not.toContain('-secre');
    expect(output).toContain('\x1b[33mchanged: [a]');
  });

  test('a failed command leads with itself, its code and its last errors', async () => {
    const cwd = scratch({ 'site.yml': play([{ command: "sh -c 'seq 7 >&2; exit 3'" }]) });
    const { output } = await inTerminal(playbookArgs(), { cwd, env: { NO_COLOR: '1' } }).finished;
    expect(output).toContain("[ERROR]: `sh -c 'seq 7 >&2; exit 3'` exited with code 3\r\n  3\r\n  4\r\n");
    expect((await cli(playbookArgs(), { cwd })).stdout).toContain('[ERROR]: non-zero return code\n');
  });

  test('Ctrl-C at a prompt exits 99', async () => {
    const run = inTerminal([...playbookArgs(), '-K'], { cwd: scratch({ 'site.yml': play([]) }) });
    await run.expect('BECOME password: ');
    run.type('\x03');
    expect((await run.finished).rc).toBe(99);
  });

  test('live output appears while the command runs, and Ctrl-C gives the recap', async () => {
    const run = inTerminal([...playbookArgs(), '--live'], {
      cwd: scratch({ 'site.yml': play([{ shell: 'echo early; sleep 60' }]) }),
    });
    await run.expect('early');
    run.type('\x03');
    await run.expect('PLAY RECAP');
    expect((await run.finished).rc).toBe(99);
  });
});

/** A tmux server of the test's own, running a shell command with the built commands on its PATH. */
async function tmux(cwd, command) {
  const env = { ...commandsOnPath(), SHELL: '/bin/sh' };
  const call = (...args) => execute(['tmux', '-S', join(cwd, 'socket'), ...args], { cwd, env });
  await call('new-session', '-d', '-x', '100', '-y', '40', command);
  onTestFinished(() => call('kill-server'));
  const screen = async () => (await call('capture-pane', '-p')).stdout;
  return {
    screen,
    keys: (...keys) => call('send-keys', ...keys),
    shows: (pattern) => expect.poll(screen, { timeout: 30_000, interval: 100 }).toMatch(pattern),
  };
}

describeWith({ packages: ['tmux', 'zsh', 'fish'] }, 'on the screen', () => {
  test('the progress line names the slow host, and leaves no trace', async () => {
    const tasks = [{ name: 'Migrate', shell: `[ {{ inventory_hostname }} != b ] || ${waitFor('go')}` }];
    const cwd = scratch({ 'site.yml': play(tasks) });
    const { shows, screen } = await tmux(cwd, `${playbookArgs('a,b,c').join(' ')}; sleep 60`);
    await shows(/^0:\d\d \| Migrate \| 2\/3 hosts \| waiting for b 0:\d\d$/m);
    writeFileSync(join(cwd, 'go'), '');
    await shows(/^c +: ok=1/m);
    expect(await screen()).not.toMatch(/Migrate \||waiting/);
  });

  test.each([
    ['bash', 'bash --norc', 'source <(fettle --completion bash)'],
    ['zsh', 'zsh -f', 'autoload compinit; compinit -u; source <(fettle --completion zsh)'],
    // With the folder in place, fish does not start reading every manual page in the background.
    ['fish', 'mkdir -p .local/share/fish/generated_completions; fish', 'fettle --completion fish | source'],
  ])('%s completes flags, modules and files', async (_, shell, setUp) => {
    const { shows, keys } = await tmux(scratch({ 'webservers.yml': '' }), shell);
    await keys(`${setUp}; echo ready-$(echo now)`, 'Enter');
    await shows('ready-now');
    await keys('fettle-playbook --start-a', 'Tab');
    await shows('--start-at-task');
    await keys('x webs', 'Tab');
    await shows('x webservers.yml');
    await keys('C-u', 'fettle all -m lineinf', 'Tab');
    await shows('-m lineinfile');
  });
});
