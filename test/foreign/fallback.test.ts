import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { play } from './support.ts';

const ECHO = `from ansible.module_utils import basic
import json
print(json.dumps({"changed": True, "python": __file__, "given": basic.given()}))`;

const BASIC = `import json
class AnsibleModule: pass
_ANSIBLE_ARGS = None
def given():
    args = json.loads(_ANSIBLE_ARGS)["ANSIBLE_MODULE_ARGS"]
    return {name: value for name, value in args.items() if not name.startswith("_") or name == "_ansible_check_mode"}`;

const CORE = 'user group hostname cron service service_facts setup mount_facts wait_for lineinfile get_url';
const IN_COLLECTIONS = [
  'ansible/posix/plugins/modules/mount',
  'ansible/posix/plugins/modules/sysctl',
  'community/general/plugins/modules/timezone',
];

/** An ansible-core and two collections, whose modules answer with their own name and arguments. */
const installedAnsible = () =>
  scratch({
    'ansible/module_utils/basic.py': BASIC,
    'ansible/plugins/action/service.py': '',
    ...Object.fromEntries(CORE.split(' ').map((name) => [`ansible/modules/${name}.py`, ECHO])),
    ...Object.fromEntries(IN_COLLECTIONS.map((path) => [`ansible_collections/${path}.py`, ECHO])),
  });

/** The variables of a host that has no /proc, and whose uname gives this kernel. */
function hostRunning(kernel) {
  const folder = scratch({
    uname: `#!/bin/sh\necho ${kernel}`,
    sh: `#!/bin/sh
PATH=\${0%/*}:$PATH exec unshare -m /bin/sh -c 'mount -t tmpfs none /proc && mount -t tmpfs none /run && exec /bin/sh "$@"' sh "$@"`,
  });
  return { ansible_shell_executable: `${folder}/sh` };
}

const withAnsible = (folder = installedAnsible()) => ({ ansibleCore: folder, collectionsPath: [folder] });

describeWith({ packages: ['python3'], root: true }, 'where a built-in module does not support a task', () => {
  const TASKS = {
    Darwin: [
      ['user', { name: 'fettle-nobody', comment: 'a:b', state: 'absent' }],
      ['group', { name: 'fettle-nobody', state: 'absent' }],
      ['hostname', { name: 'mac' }],
      ['timezone', { name: 'UTC' }],
      ['ansible.posix.sysctl', { name: 'kern.none', value: '1', sysctl_file: '/nowhere/sysctl.conf' }],
      ['mount', { path: '/nowhere', state: 'unmounted' }],
    ],
    FreeBSD: [
      ['ansible.builtin.user', { name: 'fettle-nobody', login_class: 'staff', state: 'absent' }],
      ['service_facts', {}],
    ],
    SunOS: [
      ['setup', { filter: 'x' }],
      ['mount_facts', {}],
      ['cron', { name: 'none', state: 'absent' }],
    ],
  };

  test.for(Object.entries(TASKS))("Ansible's own runs, with the task's arguments, on %s", async ([kernel, calls]) => {
    const tasks = calls.map(([name, args]) => ({ [name]: args, check_mode: true }));
    const results = await play({}, tasks, { vars: hostRunning(kernel), settings: withAnsible() });
    expect(results.map(({ python, given, msg }) => [python?.match(/(\w+)\.py$/)[1] ?? msg, given])).toEqual(
      calls.map(([name, args]) => [name.split('.').at(-1), { ...args, _ansible_check_mode: true }]),
    );
  });

  test('wait_for leaves it to count connections where the kernel is not Linux', async () => {
    const task = { wait_for: { port: 1, state: 'drained' } };
    const [{ python }] = await play({}, [task], { vars: hostRunning('Darwin'), settings: withAnsible() });
    expect(python).toMatch(/wait_for.py$/);
  });

  test('each item of a loop runs it once', async () => {
    const folder = scratch();
    const counting = scratch({
      'ansible/module_utils/basic.py': BASIC,
      'ansible/modules/group.py': `${ECHO}\nopen("${folder}/log", "a").write(basic.given()["name"])`,
    });
    const task = { group: { name: '{{ item }}', state: 'absent' }, loop: ['x', 'y', 'z'], check_mode: true };
    await play({}, [task], { vars: hostRunning('OpenBSD'), settings: withAnsible(counting) });
    expect(readFileSync(`${folder}/log`, 'utf8')).toBe('xyz');
  });

  test("service does the work of Ansible's action plugin first", async () => {
    const task = { service: { name: 'fettle-none', state: 'running', use: 'service' }, check_mode: true };
    const [{ given }] = await play({}, [task], { vars: hostRunning('NetBSD'), settings: withAnsible() });
    expect(given).toEqual({ name: 'fettle-none', state: 'started', _ansible_check_mode: true });
  });

  test('gathering facts reaches it through setup', async () => {
    const core = scratch({
      'ansible/module_utils/basic.py': BASIC,
      'ansible/modules/setup.py': `from ansible.module_utils import basic\nprint('{"ansible_facts": {"ansible_os_family": "Solaris"}}')`,
    });
    const tasks = [{ gather_facts: {} }, { debug: { msg: '{{ ansible_facts.os_family }}' } }];
    const results = await play({}, tasks, { vars: hostRunning('SunOS'), settings: withAnsible(core) });
    expect(results[1].msg).toBe('Solaris');
  });

  test('an option leads to it before anything is written, and only when it must', async () => {
    const edit = (encoding) => ({ lineinfile: { path: `${encoding}.txt`, line: 'x', create: true, encoding } });
    const download = { get_url: { url: 'file:///nowhere', dest: 'got', checksum: 'blake2b:00' } };
    const results = await play({}, [edit('cp850'), edit('cp1252'), download], { settings: withAnsible() });
    expect(results.map(({ python }) => python !== undefined)).toEqual([true, false, true]);
    expect(readdirSync(results.cwd).filter((name) => /txt|got/.test(name))).toEqual(['cp1252.txt']);
  });

  test('without it the task fails, whatever failed_when says, and names what to install', async () => {
    const tasks = TASKS.Darwin.map(([name, args]) => ({ [name]: args, failed_when: false, check_mode: true }));
    const [user, , , timezone] = await play({}, tasks, { vars: hostRunning('Darwin') });
    expect(user).toMatchObject({ failed: true, msg: expect.stringContaining('does not support user on Darwin') });
    expect(user.hint).toMatch(/^install ansible-core on the controller/);
    expect(timezone.hint).toMatch(/^run fettle-galaxy collection install community.general/);
  });

  test('a host without Python is told why it needs one', async () => {
    const task = { hostname: { name: 'mac', use: 'macos' }, vars: { ansible_python_interpreter: '/nowhere' } };
    const [{ msg, hint }] = await play({}, [task], { settings: withAnsible() });
    expect(msg).toMatch(/host name on macos, and ansible.builtin.hostname cannot run instead/);
    expect(hint).toMatch(/install Python/);
  });

  test('-vvv and --preflight say so', async () => {
    const tasks = [
      { hostname: { name: 'mac', use: 'macos' } },
      { modprobe: { name: 'x' }, when: false },
      { archive: { path: 'x' }, when: false },
    ];
    const cwd = scratch({ 'site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }]) });
    const core = scratch({ 'ansible/module_utils/basic.py': BASIC, 'ansible/modules/hostname.py': ECHO });
    const run = async (flag) =>
      (await cli(['fettle-playbook', 'site.yml', flag], { cwd, env: { FETTLE_ANSIBLE_CORE: core } })).stdout;
    expect(await run('-vvv')).toContain('on macos, so the Python module ansible.builtin.hostname runs instead');
    const report = await run('--preflight');
    expect(report).toMatch(/run Ansible's Python module in the cases given:\n {2}ansible.builtin.hostname: on systems/);
    expect(report).toMatch(
      /unless you run fettle-galaxy collection install community.general:\n {2}community.general.archive:/,
    );
    expect(report).not.toContain('modprobe');
  });
});
