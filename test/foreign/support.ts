import { runPlaybook, toPlain } from 'fettle';
import { scratch } from '../support/cli.ts';

/** A module whose `body` has `module`, `os`, `sys` and `time`, and takes any of `names` as text. */
export const pythonModule = (body, names = []) => `#!/usr/bin/python
import os, sys, time
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({name: {} for name in ${JSON.stringify(names)}})
${body}
`;

/** Runs tasks locally, going on after failures. Gives each outcome, with its result as plain data. */
export async function play(files, tasks, { hosts = 'box,', vars = {}, env = {}, settings, ...options } = {}) {
  const site = [{ hosts: 'all', connection: 'local', gather_facts: false, ignore_errors: true, vars, tasks }];
  const cwd = scratch({ ...files, 'site.yml': JSON.stringify(site) });
  const { results } = await runPlaybook('site.yml', {
    cwd,
    env: { PATH: '/usr/bin:/bin', HOME: cwd, ...env },
    settings: { inventory: [hosts], ansibleCore: 'none', remoteTmp: `${cwd}/tmp`, forks: 10, ...settings },
    ...options,
  });
  const outcomes = results.map(({ result, error }) => ({ ...toPlain(result), hint: error?.hint }));
  return Object.assign(outcomes, { cwd });
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
