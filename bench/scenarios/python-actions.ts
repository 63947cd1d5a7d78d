import { dirname, join } from 'node:path';
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { ARA_SERVER_PACKAGES, installRunnerAndAra, startAra } from '../../test/tools/ara.ts';
import { closeKeptConnections, describeTree, fleetMachine } from '../fleet.ts';
import { ansible, assertSame, recapOf } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'python3', ...ARA_SERVER_PACKAGES];

export const prepare = installRunnerAndAra;

const ROOT = '/srv/actions';

const PLAIN = '20 Python actions, 20 hosts';
const RECORDED = 'The same, recorded by ARA';

const FILES = {
  hosts: fleetInventory(20, { ansible_python_interpreter: '/usr/bin/python3' }),
  // It works as config_template does: it renders on the controller, transfers the text and has it copied.
  'action_plugins/merged_json.py': `import json
from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    TRANSFERS_FILES = True

    def run(self, tmp=None, task_vars=None):
        result, args = super().run(tmp, task_vars), self._task.args
        text = json.dumps(dict(self._templar.template(task_vars["defaults"]), **args["overrides"]), sort_keys=True)
        source = self._transfer_data(self._connection._shell.join_path(self._connection._shell.tmpdir, "source"), text)
        self._fixup_perms2([self._connection._shell.tmpdir, source])
        result.update(self._execute_module("copy", dict(src=source, dest=args["dest"], mode="0640"), task_vars=task_vars))
        self._remove_tmp_path(self._connection._shell.tmpdir)
        return result
`,
  'action_plugins/size_of.py': `from ansible.plugins.action import ActionBase

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return {"size": self._execute_module("stat", self._task.args, task_vars=task_vars)["stat"]["size"]}
`,
  'site.yml': JSON.stringify([
    {
      hosts: 'fleet',
      become: true,
      gather_facts: false,
      vars: { defaults: { name: '{{ inventory_hostname }}', workers: 4 } },
      tasks: Array.from({ length: 10 }, (_, workers) => {
        const path = `${ROOT}/{{ inventory_hostname }}-${workers}.json`;
        return [{ merged_json: { dest: path, overrides: { workers } } }, { size_of: { path } }];
      }).flat(),
    },
  ]),
};

export async function run(bench) {
  if (!bench.reference) return console.log('Python actions need ansible-core, so they are left out.');
  const machine = await fleetMachine();
  const cwd = bench.folder(FILES);
  const before = async () => {
    await closeKeptConnections(machine);
    await machine.sh(`rm -rf ${ROOT}; mkdir ${ROOT}`);
  };
  const compare = async (work, reference, more = {}, recorded = async () => null) => {
    const env = { ...more, PATH: [dirname(process.execPath), reference.bin, '/usr/bin', '/bin'].join(':') };
    const measure = async (tool) => {
      const timing = await bench.time(tool, 'playbook', ['-i', 'hosts', '-f', '20', 'site.yml'], { cwd, env, before });
      return { ...timing, left: [recapOf(timing), await describeTree(machine, ROOT), await recorded()] };
    };
    const [own, other] = [await measure(bench.fettle), await measure(reference)];
    assertSame('What the runs left', own.left, other.left);
    bench.report(work, own, { 'ansible-core': other });
  };
  if (bench.wants(PLAIN)) await compare(PLAIN, bench.reference);
  if (!bench.wants(RECORDED)) return;
  const ara = await startAra(bench.folder(), 8000);
  const lastRecord = async () => (await ara.api('playbooks?order=-id')).results[0].items;
  await compare(RECORDED, ansible(join(installRunnerAndAra().prefix, 'bin')), ara.env, lastRecord).finally(ara.stop);
}
