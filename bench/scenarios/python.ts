import { dirname } from 'node:path';
import { fleetInventory, SSH_PACKAGES } from '../../test/support/sshd.ts';
import { describeTree, fleetMachine } from '../fleet.ts';
import { assertSame, recapOf } from '../harness.ts';

export const packages = [...SSH_PACKAGES, 'python3'];

const ROOT = '/srv/python';

const FILES = {
  hosts: fleetInventory(20, { ansible_python_interpreter: '/usr/bin/python3' }),
  'module_utils/settings.py': `import json, os

def load(path):
    return json.load(open(path)) if os.path.exists(path) else {}
`,
  'library/setting.py': `#!/usr/bin/python
import json, os
from ansible.module_utils.basic import AnsibleModule
from ansible.module_utils.settings import load

module = AnsibleModule(dict(path=dict(type="path"), name={}, value=dict(type="int")), add_file_common_args=True)
path, name, value = (module.params[key] for key in ("path", "name", "value"))
settings = load(path)
changed = settings.get(name) != value
if changed:
    with open(path + ".new", "w") as staged:
        json.dump(dict(settings, **{name: value}), staged, sort_keys=True)
    module.atomic_move(path + ".new", path)
module.exit_json(changed=module.set_fs_attributes_if_different(module.load_file_common_arguments(module.params), changed))
`,
  'library/account_info.py': `#!/usr/bin/python
from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule(dict(name=dict(required=True)))
module.exit_json(groups=module.run_command(["id", "-Gn", module.params["name"]], check_rc=True)[1].split())
`,
  'site.yml': JSON.stringify([
    {
      hosts: 'fleet',
      become: true,
      gather_facts: false,
      tasks: Array.from({ length: 10 }, (_, value) => [
        { setting: { path: `${ROOT}/{{ inventory_hostname }}.json`, name: `key${value}`, value, mode: '0640' } },
        { account_info: { name: 'deploy' } },
      ]).flat(),
    },
  ]),
};

export async function run(bench) {
  const machine = await fleetMachine();
  const cwd = bench.folder(FILES);
  const measure = async (tool, env) => {
    const before = () => machine.sh(`rm -rf ${ROOT}; mkdir ${ROOT}`);
    const timing = await bench.time(tool, 'playbook', ['-i', 'hosts', '-f', '20', 'site.yml'], { cwd, env, before });
    return timing && { ...timing, left: [recapOf(timing), await describeTree(machine, ROOT)] };
  };
  const own = await measure(bench.fettle, { FETTLE_ANSIBLE_CORE: 'none' });
  const path = bench.reference && [dirname(process.execPath), bench.reference.bin, '/usr/bin', '/bin'].join(':');
  const withCore = path && (await measure(bench.fettle, { PATH: path }));
  const others = { Mitogen: await measure(bench.mitogen), 'ansible-core': await measure(bench.reference) };
  for (const other of [withCore, ...Object.values(others)]) {
    if (other) assertSame('What the runs left', own.left, other.left);
  }
  bench.report('20 Python tasks, 20 hosts', own, others);
  if (withCore) bench.report("The same, with ansible-core's module_utils", withCore, others);
}
