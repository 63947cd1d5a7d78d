import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

// Real SSH servers in a Machine. One server answers on every 127.x.y.z, so it can stand for a fleet:
//
//   await prepareSsh(machine);
//   await startSshd(machine);
//   machine.write({ '/lab/hosts': fleetInventory(20) });

export const SSH_PACKAGES = ['openssh-server', 'openssh-client', 'sudo'];
export const HOST_KEY = '/etc/ssh/test_host_ed25519_key';
export const USER_KEY = '/root/.ssh/id_ed25519';

/** Gives root a key and trust in the servers' key, and adds the user `deploy`, who may use sudo without a password. */
export async function prepareSsh(machine) {
  await machine.sh(`
    rm -rf /root/.ssh /root/.bashrc /etc/ssh/ssh_config.d/*
    mkdir -p /run/sshd /root/.ssh
    ssh-keygen -q -t ed25519 -N '' -f ${HOST_KEY}
    ssh-keygen -q -t ed25519 -N '' -f ${USER_KEY}
    cp ${USER_KEY}.pub /root/.ssh/authorized_keys
    echo "* $(cat ${HOST_KEY}.pub)" >/root/.ssh/known_hosts
    grep -qw "$(hostname)" /etc/hosts || echo "127.0.0.1 $(hostname)" >>/etc/hosts`);
  await addUser(machine, 'deploy', { sudo: 'NOPASSWD: ALL' });
}

/** An account that root's key can log in to. `sudo` is the end of its sudoers line. */
export async function addUser(machine, name, { shell = '/bin/sh', password, sudo } = {}) {
  if (sudo) machine.write({ [`/etc/sudoers.d/${name}`]: `${name} ALL=(ALL) ${sudo}\n` });
  const code = `
    useradd -m -p '*' -s ${shell} ${name}
    install -D -m 644 ${USER_KEY}.pub /home/${name}/.ssh/authorized_keys
    ${password ? 'chpasswd -c SHA256' : ''}`;
  await machine.sh(code, { input: `${name}:${password}\n` });
}

/** `settings` are lines of sshd_config, which come before the usual ones. Its log is /run/sshd-PORT.log. */
export async function startSshd(machine, { port = 22, settings = ['MaxStartups 2000'], hostKeys = [HOST_KEY] } = {}) {
  const file = `/run/sshd-${port}`;
  const usual = ['UsePAM yes', 'AcceptEnv LANG LC_*', 'Subsystem sftp /usr/lib/openssh/sftp-server'];
  const own = [`Port ${port}`, `PidFile ${file}.pid`, ...hostKeys.map((key) => `HostKey ${key}`)];
  machine.write({ [`${file}.conf`]: `${[...own, ...settings, ...usual].join('\n')}\n` });
  await machine.sh(`
    rm -f ${file}.pid
    /usr/sbin/sshd -f ${file}.conf -E ${file}.log
    until [ -s ${file}.pid ]; do sleep 0.01; done`);
  return { log: () => machine.read(`${file}.log`), stop: () => machine.sh(`kill $(cat ${file}.pid)`) };
}

/** Needs the package dropbear-bin. It has the same host key as sshd. `env` is its environment. */
export async function startDropbear(machine, { port, env = {} }) {
  const code = `
    dropbearconvert openssh dropbear ${HOST_KEY} /run/dropbear.key
    dropbear -r /run/dropbear.key -p ${port} -P /run/dropbear.pid
    until [ -s /run/dropbear.pid ]; do sleep 0.01; done`;
  await machine.sh(code, { env });
}

/** Listens on `port` and passes connections on to `to`, with a delay each way or with cuts: see relay.js. */
export async function startRelay(machine, options) {
  const program = fileURLToPath(new URL('relay.js', import.meta.url));
  const relay = machine.start(['node', program, JSON.stringify({ to: 22, ...options })]);
  await once(relay.stdout, 'data');
  return relay;
}

export const fleetAddress = (index) => `127.1.${Math.floor(index / 250)}.${(index % 250) + 1}`;

/** An INI inventory of the group `fleet`: host0, host1 and so on, which log in as `deploy`. */
export function fleetInventory(count, variables = {}) {
  const hosts = Array.from({ length: count }, (_, index) => `host${index} ansible_host=${fleetAddress(index)}`);
  const shared = Object.entries({ ansible_user: 'deploy', ...variables }).map(([name, value]) => `${name}=${value}`);
  return ['[fleet]', ...hosts, '[fleet:vars]', ...shared, ''].join('\n');
}
