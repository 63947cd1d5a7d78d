// Vendors' collections under fettle and under Ansible, which must give the same results and send the same commands.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { execute, scratch } from '../support/cli.ts';
import { builtCommand, Machine } from '../support/machine.ts';
import { comparable, labOf } from '../support/network/lab.ts';
import { FRR_PACKAGES, NETCONF_PACKAGES, startFrr, startNetconfd } from '../support/network/routers.ts';
import { LOGIN, ScriptedDevice } from '../support/network/scripted-device.ts';
import { describeWith } from '../support/packages.ts';
import { prepareSsh, USER_KEY } from '../support/sshd.ts';
import { ANSIBLE_CORE, condaEnvironment, installed } from './support.ts';

/** conda-forge has no ncclient, and frr.frr was last shipped with older versions of Ansible. */
const FROM_DEBIAN = `
  mkdir -p "$0/ansible_collections"; cd "$0"; apt-get download -qq python3-ncclient ansible
  for package in *.deb; do dpkg-deb --fsys-tarfile "$package" | tar -x --wildcards '*/dist-packages/ncclient' '*/ansible_collections/frr' 2>/dev/null || true; done
  mv usr/lib/python3/dist-packages/ncclient .; mv usr/lib/python3/dist-packages/ansible_collections/frr ansible_collections; rm -r usr *.deb`;

/** A play that leaves its tasks' results in seen.json. One with bytes in it, which Ansible cannot write, must be `unseen`. */
function site(tasks, keywords = {}) {
  const registering = tasks.map((task, index) => ({ register: `result${index}`, ...task }));
  const seen = `{{ [${registering.map(({ register }) => register).filter((name) => name !== 'unseen')}, ansible_facts] | to_json }}`;
  const save = { copy: { dest: '{{ playbook_dir }}/seen.json', content: seen }, changed_when: false };
  return JSON.stringify([{ hosts: 'all', ...keywords, tasks: [...registering, save] }]);
}

/** Arista's sessions are named after the time, and each run has its own folder. */
const steady = (text) => text.replace(/ansible_\d+/g, 'session').replace(/\/tmp\/fettle-test-\w+/g, '');
const changes = (results) => results.slice(0, -1).map(({ changed }) => changed);

const interfaces = (module, name) =>
  ['merged', 'replaced', 'gathered', 'rendered', 'overridden', 'deleted'].map((state) => ({
    [module]: {
      state,
      ...(state !== 'gathered' && { config: [{ name, ...(state !== 'deleted' && { description: state }) }] }),
    },
  }));

const VENDORS = {
  'cisco.ios.ios': { lines: ['ntp server 192.0.2.1'], port: 'Ethernet1', running: 'interface Ethernet9\n mtu 1400' },
  'arista.eos.eos': { lines: ['ntp server 192.0.2.1'], port: 'Ethernet1', running: 'interface Ethernet9\n   mtu 1400' },
  'vyos.vyos.vyos': {
    lines: ["set system time-zone 'UTC'"],
    port: 'eth0',
    running: "set interfaces ethernet eth9 mtu '1400'",
  },
};

describeWith({ root: true, packages: [...FRR_PACKAGES, ...NETCONF_PACKAGES] }, 'network collections', () => {
  let [tools, env, prefix] = [];
  beforeAll(() => {
    prefix = condaEnvironment(...ANSIBLE_CORE, 'ansible', 'paramiko=3.5.1', 'lxml', 'six', 'xmltodict');
    const debian = installed('network', FROM_DEBIAN);
    tools = [builtCommand('fettle-playbook'), join(prefix, 'bin/ansible-playbook')];
    env = {
      FETTLE_ANSIBLE_CORE: join(prefix, 'lib/python3.12/site-packages'),
      PYTHONPATH: debian,
      // Modules list some things in the order of a set.
      PYTHONHASHSEED: '0',
      ANSIBLE_COLLECTIONS_PATH: debian,
      ANSIBLE_HOST_KEY_CHECKING: 'false',
    };
  });

  async function underBoth(work) {
    const [own, reference] = [await work(tools[0]), await work(tools[1])];
    expect(own).toEqual(reference);
    return own;
  }

  test.each(Object.entries(VENDORS))('%s', async (os, { lines, port, running }) => {
    const tasks = [
      { [`${os.split('.')[2]}_command`]: { commands: ['show version'], wait_for: ['result[0] contains ersion'] } },
      { [`${os}_config`]: { lines }, check_mode: true, diff: true },
      { [`${os}_config`]: { src: 'lines.j2' } },
      { [`${os}_config`]: { lines }, diff: true },
      { [`${os}_config`]: { backup: true, backup_options: { filename: 'saved' } } },
      ...interfaces(`${os}_interfaces`, port),
      { [`${os}_interfaces`]: { state: 'parsed', running_config: running } },
      { [`${os}_hostname`]: { config: { hostname: 'r2' } }, check_mode: true },
      { 'ansible.netcommon.cli_command': { command: 'show version' } },
      { 'ansible.netcommon.cli_config': { config: lines[0].replace(/1$|UTC/, '2') } },
      { [`${os}_command`]: { commands: ['show version'] }, vars: { ansible_network_import_modules: false } },
    ];
    const { results, received } = await underBoth(async (program) => {
      const device = new ScriptedDevice(os.split('.')[2]);
      const lab = await labOf([device], {
        variables: `ansible_network_os=${os} ansible_become=true ansible_become_method=enable ansible_become_password=${LOGIN.enablePassword}`,
        files: { 'site.yml': site(tasks, { vars: { lines } }), 'templates/lines.j2': '{{ lines[0] }}\n' },
      });
      const { rc, stdout, stderr } = await lab.run([], { program, env });
      expect(rc, stdout + stderr).toBe(0);
      const results = comparable(steady(lab.read('seen.json')));
      return {
        results,
        received: device.received.map(steady),
        running: device.running,
        backup: lab.read('backup/saved'),
      };
    });
    expect(changes(results).slice(0, 7)).toEqual([false, true, true, false, true, true, true]);
    expect(results.at(-1).net_hostname).toBe('r1');
    expect(received.filter((line) => line === '(login)')).toHaveLength(1);
  });

  /** Runs the play twice on a new machine. */
  async function twice(program, start, host, play) {
    const machine = await Machine.throwaway();
    onTestFinished(() => machine.stop());
    await prepareSsh(machine);
    const server = await start(machine);
    machine.write({ '/lab/hosts': `r1 ansible_host=127.0.0.1 ${host}\n`, '/lab/site.yml': play });
    const runs = [];
    while (runs.length < 2) {
      const { rc, stdout, stderr } = await machine.execute([program, '-i', 'hosts', 'site.yml'], { cwd: '/lab', env });
      expect(rc, stdout + stderr).toBe(0);
      runs.push(comparable(machine.read('/lab/seen.json').replace(/urn:uuid:[\w-]+|last-modified=\\"[^\\]*/g, '')));
    }
    return { runs, running: await server.running?.(), logins: server.logins() };
  }

  test('frr.frr, against FRR', async () => {
    const neighbors = [{ neighbor: '192.0.2.2', remote_as: 65002, description: 'peer' }];
    const play = site(
      [
        { 'ansible.netcommon.cli_config': { config: 'ip route 192.0.2.0/24 blackhole' } },
        { 'frr.frr.frr_bgp': { config: { bgp_as: 65001, router_id: '192.0.2.1', neighbors }, operation: 'merge' } },
        { 'frr.frr.frr_facts': { gather_subset: ['config', 'interfaces'] } },
        { 'ansible.netcommon.cli_command': { command: 'show running-config bgpd' } },
      ],
      { gather_subset: ['!all'] },
    );
    const host = 'ansible_user=netops ansible_connection=ansible.netcommon.network_cli ansible_network_os=frr.frr.frr';
    const { runs, running, logins } = await underBoth((program) => twice(program, startFrr, host, play));
    expect(runs.map(changes)).toEqual([
      [true, true, false, false],
      [false, false, false, false],
    ]);
    expect([running, logins]).toEqual([expect.stringContaining('neighbor 192.0.2.2 remote-as 65002'), 2]);
  });

  test('netconf, against netconfd', async () => {
    const model = '<interfaces xmlns="urn:ietf:params:xml:ns:yang:ietf-interfaces"';
    const type = '<type xmlns:t="urn:ietf:params:xml:ns:yang:iana-if-type">t:ethernetCsmacd</type>';
    const content = (inside) =>
      `<config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0">${model}><interface><name>eth0</name>${inside}</interface></interfaces></config>`;
    const play = site(
      [
        { 'ansible.netcommon.netconf_config': { content: content(type) } },
        { 'ansible.netcommon.netconf_config': { content: content('<nonsense/>') }, ignore_errors: true },
        { 'ansible.netcommon.netconf_get': { source: 'running', filter: `${model}/>` } },
        { 'ansible.netcommon.netconf_rpc': { rpc: 'discard-changes' }, register: 'unseen' },
      ],
      { gather_facts: false },
    );
    const host = `ansible_user=root ansible_private_key_file=${USER_KEY} ansible_connection=ansible.netcommon.netconf`;
    const { runs, logins } = await underBoth((program) => twice(program, startNetconfd, host, play));
    expect(runs.map(changes)).toEqual([
      [true, false, false],
      [false, false, false],
    ]);
    expect([runs[1][1].failed, runs[1][2].stdout, logins]).toEqual([true, expect.stringContaining('eth0'), 2]);
  });

  test("httpapi, against a scripted server of Arista's eAPI", async () => {
    const tasks = [
      { 'arista.eos.eos_command': { commands: ['show version'] } },
      { 'arista.eos.eos_config': { lines: ['ntp server 192.0.2.1'] } },
      { 'arista.eos.eos_command': { commands: ['show privilege'] }, become: false },
    ];
    const { results, requests } = await underBoth(async (program) => {
      const [device, requests] = [new ScriptedDevice('eos'), []];
      const server = createServer(async (request, response) => {
        const { id, params } = await json(request);
        const session = {};
        const result = params.cmds.map(({ cmd, input }, index) => {
          const line = cmd ?? params.cmds[index];
          const reply = device.dialect.run(
            params.format === 'json' && /^show (version|hostname)/.test(line) ? `${line} | json` : line,
            session,
            device,
          );
          const output = reply.ask ? reply.onAnswer(input) : reply;
          return params.format === 'json' ? JSON.parse(output.startsWith('{') ? output : '{}') : { output };
        });
        requests.push(steady(JSON.stringify([request.headers.authorization, params.cmds])));
        response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => server.close());
      const variables = `ansible_connection=ansible.netcommon.httpapi ansible_network_os=arista.eos.eos ansible_httpapi_port=${server.address().port} ansible_become_method=enable ansible_become_password=${LOGIN.enablePassword}`;
      const lab = await labOf([device], { variables, files: { 'site.yml': site(tasks, { become: true }) } });
      const { rc, stdout, stderr } = await lab.run([], { program, env });
      expect(rc, stdout + stderr).toBe(0);
      return { results: comparable(steady(lab.read('seen.json'))), requests, running: device.running };
    });
    expect([changes(results), results[2].stdout]).toEqual([[false, true, false], ['Current privilege level is 1']]);
    expect(requests.join()).toMatch('commit');
  });

  test("all modules, actions and terminal plugins of the distribution's network collections load", async () => {
    const root = join(env.FETTLE_ANSIBLE_CORE, 'ansible_collections');
    const platforms = readdirSync(root, { recursive: true }).flatMap((path) => {
      const [, namespace, name, os] = /^(\w+)\/(\w+)\/plugins\/terminal\/([a-z]\w+)\.py$/.exec(path) ?? [];
      return os ? [`${namespace}.${name}.${os}`] : [];
    });
    const modules = [...platforms, 'ansible.netcommon.'].flatMap((platform) => {
      const [namespace, name] = platform.split('.');
      const files = readdirSync(join(root, namespace, name, 'plugins/modules')).filter((file) =>
        /^[a-z].*\.py$/.test(file),
      );
      return files.map((file) => `${namespace}.${name}.${file.slice(0, -3)}`);
    });
    const action = `import importlib
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        names = ["ansible_collections.%s.%s.plugins.modules.%s" % tuple(name.split(".")) for name in self._task.args["names"]]
        return {"count": len([importlib.import_module(name) for name in names])}`;
    // Only a module that has started can refuse an option. No device is needed for that.
    const started = modules.filter((module) => /\.((eos|ios|iosxr|nxos|sonic|vyos)_)?facts$/.test(module));
    const required = { cli_command: { command: 'x' }, net_get: { src: 'x' }, net_put: { src: 'hosts' } };
    const cwd = scratch({
      hosts: platforms.map((os) => `${os} ansible_connection=network_cli ansible_network_os=${os}\n`).join(''),
      'action_plugins/import_all.py': action,
      'site.yml': site(
        [
          { import_all: { names: modules } },
          ...started.map((module) => ({ [module]: { nonsense: 1 }, ignore_errors: true })),
        ],
        { hosts: platforms[0], gather_facts: false },
      ),
      'all.yml': site(modules.map((module) => ({ [module]: required[module.split('.')[2]] ?? {} }))),
    });
    const playbook = async (...args) => (await execute([tools[0], '-i', 'hosts', ...args], { cwd, env })).stdout;
    expect(await playbook('all.yml', '--preflight')).toMatch('The project can run.');
    expect(await playbook('site.yml')).toMatch(/ failed=0 /);
    const [{ count }, ...refusals] = JSON.parse(readFileSync(join(cwd, 'seen.json'), 'utf8')).slice(0, -1);
    expect(count).toBeGreaterThan(500);
    expect(refusals.map(({ msg }) => msg)).toEqual(started.map(() => expect.stringMatching('Unsupported parameters')));
  });
});
