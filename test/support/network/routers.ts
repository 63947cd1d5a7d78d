// Real network software in a Machine, behind sshd. Call `prepareSsh` first.
import { addUser, SSH_PACKAGES, startSshd } from '../sshd.ts';

export const FRR_PACKAGES = [...SSH_PACKAGES, 'frr'];
export const NETCONF_PACKAGES = [...SSH_PACKAGES, 'netconfd'];

/** FRR with an empty configuration. The user `netops` logs in on port 22, and gets vtysh. */
export async function startFrr(machine) {
  await addUser(machine, 'netops', { shell: '/usr/bin/vtysh' });
  await machine.sh(`
    usermod -aG frrvty,frr netops
    hostname r1; echo '127.0.0.1 r1' >>/etc/hosts
    : >/etc/frr/frr.conf
    install -d -o frr -g frr /run/frr`);
  const start = () => machine.sh('for name in zebra staticd bgpd; do /usr/lib/frr/$name -d -P 0 >/dev/null 2>&1; done');
  await start();
  const sshd = await startSshd(machine, { settings: ['SetEnv VTYSH_PAGER=cat', 'PrintLastLog no', 'UsePAM no'] });
  return {
    logins: () => sshd.log().match(/Accepted publickey/g)?.length ?? 0,
    running: () => machine.sh("vtysh -c 'show running-config'"),
  };
}

/** netconfd with the IETF's model of interfaces, on port 830, for root. */
export async function startNetconfd(machine) {
  machine.start(
    ['netconfd', '--module=iana-if-type', '--module=ietf-interfaces', '--no-startup', '--superuser=root', '--port=830'],
    { stdio: 'ignore' },
  );
  await machine.sh('until [ -S /tmp/ncxserver.sock ]; do sleep 0.05; done');
  const sshd = await startSshd(machine, { port: 830, settings: ['Subsystem netconf /usr/sbin/netconf-subsystem'] });
  return { logins: () => sshd.log().match(/Accepted publickey/g)?.length ?? 0 };
}
