import { afterAll, beforeAll } from 'vitest';
import { bundledCollections, describeWithAnsible } from '../support/ansible-core.ts';
import { Machine } from '../support/machine.ts';
import { addWindowsUser, pwsh, WINDOWS_HOST } from '../support/powershell.ts';
import { prepareSsh, SSH_PACKAGES, startSshd } from '../support/sshd.ts';

/** A suite with a machine whose sshd gives PowerShell to the host `win`, and sh to the host `linux`. */
export function describeWindows(name, body) {
  const suite = (core) => {
    let count = 0;
    const lab = {
      core,
      machine: undefined,
      env: {},
      /** A new folder with an inventory and `files`. */
      project(files) {
        const cwd = `/lab/${++count}`;
        const hosts = `win ${WINDOWS_HOST}\nlinux ansible_host=127.0.0.1 ansible_user=deploy\n`;
        const all = Object.entries({ hosts, ...files });
        lab.machine.write(Object.fromEntries(all.map(([path, text]) => [`${cwd}/${path}`, text])));
        return cwd;
      },
      run: (cwd, args = [], program = 'fettle-playbook') =>
        lab.machine.execute([program, '-i', 'hosts', 'site.yml', ...args], { cwd, env: lab.env }),
      /** Gives the run, and the result of each task that has a name. Failures are ignored. */
      async play(tasks, files = {}, { hosts = 'win', args = [] } = {}) {
        const site = [{ hosts, gather_facts: false, ignore_errors: true, ignore_unreachable: true, tasks }];
        const cwd = lab.project({ 'site.yml': JSON.stringify(site), ...files });
        const env = { ...lab.env, ANSIBLE_STDOUT_CALLBACK: 'json' };
        const run = await lab.machine.execute(['fettle-playbook', '-i', 'hosts', 'site.yml', ...args], { cwd, env });
        if (!run.stdout.startsWith('{')) throw new Error(run.stdout + run.stderr);
        const { tasks: ran } = JSON.parse(run.stdout).plays[0];
        const resultsOf = (host) => Object.fromEntries(ran.map(({ task, hosts }) => [task.name, hosts[host]]));
        return { ...run, cwd, results: resultsOf('win'), resultsOf };
      },
    };
    beforeAll(async () => {
      pwsh();
      lab.env = { ...core.env, ANSIBLE_COLLECTIONS_PATH: bundledCollections() };
      lab.machine = await Machine.throwaway();
      await prepareSsh(lab.machine);
      await addWindowsUser(lab.machine);
      await startSshd(lab.machine);
    });
    afterAll(() => lab.machine?.stop());
    body(lab);
  };
  return describeWithAnsible(name, suite, { root: true, packages: SSH_PACKAGES });
}
