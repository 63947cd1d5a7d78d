import { afterAll, beforeAll, expect, test } from 'vitest';
import { builtCommand, Machine } from '../support/machine.ts';
import { prepareSsh, startSshd } from '../support/sshd.ts';

/** A throwaway machine with sshd on port 22, for the tests of one suite. */
export function sshMachine(prepare?) {
  const lab: { machine?: Machine } = {};
  beforeAll(async () => {
    lab.machine = await Machine.throwaway();
    await prepareSsh(lab.machine);
    await startSshd(lab.machine);
    await prepare?.(lab.machine);
  });
  afterAll(() => lab.machine?.stop());
  return lab;
}

let files = 0;

/** Writes data as JSON, which is also YAML, and gives its path. */
export function dataFile(machine, data) {
  const path = `/lab/data-${files++}.yml`;
  machine.write({ [path]: JSON.stringify(data) });
  return path;
}

export const inventoryOf = (machine, hosts) => dataFile(machine, { all: { hosts } });

/** Runs a play of `tasks` on `hosts` (name to variables). `results` has each host's last result. */
export async function play(machine, hosts, tasks, { args = [], env = {}, prefix = [], ...keywords } = {}) {
  const playbook = dataFile(machine, [{ hosts: 'all', gather_facts: false, ...keywords, tasks }]);
  const command = builtCommand('fettle-playbook');
  const argv = [...prefix, command, '-i', inventoryOf(machine, hosts), playbook, ...args];
  const run = await machine.execute(argv, { env: { ANSIBLE_STDOUT_CALLBACK: 'json', ...env } });
  const start = run.stdout.search(/^\{/m);
  if (start < 0) throw new Error(`no results:\n${run.stdout}${run.stderr}`);
  const report = JSON.parse(run.stdout.slice(start, run.stdout.lastIndexOf('\n}') + 2));
  const steps = report.plays.flatMap((played) => played.tasks.map((task) => task.hosts));
  return { ...run, steps, results: Object.assign({}, ...steps) };
}

/**
 * One test for each row, all from one run: [behaviour, the host's variables, the expected result]. The expected
 * `via` is "built-in", or part of the reason for using the ssh program.
 */
export function testHosts(lab, task, rows, options = {}) {
  let running;
  const hosts = Object.fromEntries(
    rows.map(([, variables], index) => [`h${index}`, { ansible_host: `127.2.0.${index + 1}`, ...variables }]),
  );
  for (const [index, [behaviour, , { via, ...expected }]] of rows.entries()) {
    test(behaviour, async () => {
      running ??= play(lab.machine, hosts, [task], { args: ['-vvv'], ...options });
      const { results, stdout, stderr } = await running;
      const name = `h${index}`;
      expect(results[name], results[name].msg).toMatchObject(expected);
      const handOver = `<${hosts[name].ansible_host}> using the ssh program, because`;
      const reason = `${stdout}\n${stderr}`.split('\n').find((line) => line.includes(handOver));
      if (via) expect(reason ?? 'built-in').toContain(via);
    });
  }
}

export const unreachable = (text) => ({ unreachable: true, msg: expect.stringContaining(text) });
export const failed = (text) => ({ failed: true, msg: expect.stringContaining(text) });
