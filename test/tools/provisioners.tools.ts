// Programs that make machines, and hand them to ansible-playbook over SSH.

import { afterAll, beforeAll, expect, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { prepareSsh, SSH_PACKAGES, startSshd, USER_KEY } from '../support/sshd.ts';

const PLAYBOOK = `
- hosts: all
  tasks:
    - copy: {dest: "/etc/{{ mark }}", content: "{{ ansible_facts.user_id }} {{ lookup('pipe', 'ansible --version') }}"}
`;

/** A provider whose one machine is the sshd beside it, since the tests cannot start a VM. */
const PROVIDER = `
class Neighbour < Vagrant.plugin("2", :provider)
  def initialize(_) = nil
  def ssh_info = { host: "127.0.0.1", port: 22 }
  def state = Vagrant::MachineState.new(:running, "running", "running")
  def action(_) = Vagrant::Action::Builder.build(Vagrant::Action::Builtin::Provision)
end
class NeighbourPlugin < Vagrant.plugin("2")
  name "neighbour"
  provider(:neighbour, box_optional: true) { Neighbour }
end
`;

describeWith({ root: true, packages: [...SSH_PACKAGES, 'packer', 'vagrant'] }, 'provisioners', () => {
  let machine;
  beforeAll(async () => {
    machine = await Machine.throwaway();
    await prepareSsh(machine);
    await startSshd(machine);
    await machine.execute(['fettle-links', '/srv/links']);
  });
  afterAll(() => machine.stop());

  /** Gives what the playbook wrote on the host. */
  async function provision(mark, files, command) {
    const cwd = `/srv/${mark}`;
    const all = Object.entries({ 'site.yml': PLAYBOOK, ...files });
    machine.write(Object.fromEntries(all.map(([name, text]) => [`${cwd}/${name}`, text])));
    const env = { USER: 'root', CHECKPOINT_DISABLE: '1', VAGRANT_CHECKPOINT_DISABLE: '1' };
    await machine.sh(`PATH=/srv/links:$PATH ${command}`, { cwd, env });
    return machine.read(`/etc/${mark}`);
  }

  test.each([true, false])('Packer provisions a machine, with use_proxy %s', async (use_proxy) => {
    const mark = `packer-${use_proxy}`;
    const template = {
      builders: [{ type: 'null', ssh_host: '127.0.0.1', ssh_username: 'deploy', ssh_private_key_file: USER_KEY }],
      provisioners: [
        {
          type: 'ansible',
          playbook_file: 'site.yml',
          user: 'deploy',
          use_proxy,
          // This Packer's proxy has only ssh-rsa, which OpenSSH no longer takes unasked.
          ansible_env_vars: [
            'ANSIBLE_SSH_ARGS=-oHostKeyAlgorithms=+ssh-rsa -oPubkeyAcceptedAlgorithms=+ssh-rsa',
            'ANSIBLE_HOST_KEY_CHECKING=False',
          ],
          extra_arguments: ['--become', '-e', `mark=${mark}`],
        },
      ],
    };
    const written = await provision(mark, { 'image.json': JSON.stringify(template) }, 'packer build image.json');
    expect(written).toMatch(/^root .*fettle version/s);
  });

  // Vagrant 2.4 chooses the mode of Ansible 1.8 by itself, when Python has no package named ansible.
  test.each(['auto', '1.8'])('Vagrant provisions a machine, in the compatibility mode %s', async (mode) => {
    const mark = `vagrant-${mode}`;
    const Vagrantfile = `${PROVIDER}
Vagrant.configure("2") do |config|
  config.ssh.username = "deploy"
  config.ssh.private_key_path = "${USER_KEY}"
  config.vm.provision "ansible", playbook: "site.yml", compatibility_mode: "${mode}",
    become: true, become_user: "root", extra_vars: { mark: "${mark}" }
end`;
    const written = await provision(
      mark,
      { Vagrantfile, '.vagrant/machines/default/neighbour/id': '1' },
      'vagrant provision',
    );
    expect(written).toMatch(/^root .*fettle version/s);
  });
});
