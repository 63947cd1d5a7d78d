// A throwaway Debian host with a kernel of its own and SELinux enforcing, emulated by QEMU. It needs root and the
// packages in VM_NEEDS. The script that records Ansible's answers uses it too, so it imports nothing from vitest.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);

export const VM_NEEDS = {
  root: true,
  packages: ['mmdebstrap', 'qemu-system-x86', 'e2fsprogs', 'iproute2', 'openssh-client', 'rsync'],
};

const PACKAGES = [
  'linux-image-cloud-amd64 tiny-initramfs kmod udev systemd-sysv dbus e2fsprogs openssh-server sudo procps iproute2',
  'selinux-policy-default policycoreutils python3 python3-selinux python3-semanage policycoreutils-python-utils',
  'python3-apt python3-debian acl attr busybox ca-certificates cron curl git gpg gpg-agent locales rsync tzdata unzip zip',
].flatMap((line) => line.split(' '));

/** With 22, `synchronize` would take the host for the controller. */
const PORT = 2222;
const BOOT_SECONDS = 900;

/** Runs inside the new tree. */
const CONFIGURE = `
  printf '[Match]\\nName=e*\\n[Network]\\nAddress=10.0.2.15/24\\n' >/etc/systemd/network/e.network
  systemctl enable systemd-networkd
  systemctl mask cron e2scrub_reap getty@tty1 getty-static serial-getty@ttyS0 systemd-networkd-wait-online ldconfig \\
    apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer
  echo vm >/etc/hostname; echo '127.0.0.1 localhost vm' >/etc/hosts; : >/etc/resolv.conf
  echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
  version=$(ls /lib/modules)
  mktirfs -o /boot/initrd -m no -M no --include-modules=virtio_pci,virtio_blk "$version"`;

/** $1 is the image's folder, $2 its packages, and $3 is CONFIGURE. */
const BUILD = `
  image=$1 new=$1.new
  [ -d "$image" ] && exit
  rm -rf --one-file-system "$new"; mkdir "$new"; cd "$new"
  ssh-keygen -q -t ed25519 -N '' -f key
  CONFIGURE=$3 mmdebstrap --quiet --variant=apt --include="$2" --architectures=amd64 \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --aptopt='Acquire::Check-Valid-Until "false"' --aptopt='Acquire::Languages "none"' \
    --customize-hook='chroot "$1" sh -ec "$CONFIGURE"' bookworm tree http://deb.debian.org/debian
  install -D -m 600 key.pub tree/root/.ssh/authorized_keys
  echo "[127.0.0.1]:${PORT} $(cat tree/etc/ssh/ssh_host_ed25519_key.pub)" >known_hosts
  unshare --pid --fork --mount-proc=tree/proc \
    chroot tree setfiles -F -e /proc /etc/selinux/default/contexts/files/file_contexts /
  cp tree/boot/vmlinuz-* kernel; cp tree/boot/initrd initrd
  mke2fs -q -t ext4 -d tree disk 2G
  rm -rf --one-file-system tree
  mv "$new" "$image"`;

const KERNEL_OPTIONS = [
  'root=/dev/vda rw console=ttyS0 quiet security=selinux enforcing=1',
  // Emulation on a busy machine is slow.
  'no_timer_check mitigations=off systemd.default_timeout_start_sec=900',
].join(' ');

/** Runs in a new network namespace, in the image's folder. $1 is the file for the console, and $2 is KERNEL_OPTIONS. */
const BOOT = `
  ip link set lo up
  qemu-system-x86_64 -accel tcg -m 1024 -smp 1 -display none -monitor none -serial "file:$1" -snapshot \
    -kernel kernel -initrd initrd -append "$2" -drive file=disk,format=raw,if=virtio -device virtio-rng-pci \
    -nic user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:${PORT}-:22 &
  echo isolated
  # Standard input closes when the caller stops the host, or dies.
  cat >/dev/null
  kill $! || true; wait`;

/** Builds the disk, once for each recipe. Only this needs the network. */
export async function prepareVm() {
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fettle-tests');
  const recipe = createHash('sha256')
    .update(JSON.stringify([BUILD, CONFIGURE, PACKAGES]))
    .digest('hex');
  const image = join(cache, `vm-${recipe.slice(0, 12)}`);
  mkdirSync(cache, { recursive: true });
  await run('flock', [`${image}.lock`, 'sh', '-ec', BUILD, 'sh', image, PACKAGES.join(','), CONFIGURE]);
  return image;
}

/**
 * Boots a host whose changes outlast its reboots and vanish at `stop()`. Its only network is its SSH port, in a
 * namespace of its own. So whatever connects to it must run there too: `beside(argv)` gives the command line for that,
 * and `inventory` is a file that names the host as `vm`.
 */
export async function bootVm() {
  const image = await prepareVm();
  const folder = mkdtempSync(join(tmpdir(), 'fettle-vm-'));
  const [inventory, consoleLog] = ['inventory', 'console'].map((name) => join(folder, name));
  const key = join(image, 'key');
  const knownHosts = `-o UserKnownHostsFile=${join(image, 'known_hosts')}`;
  writeFileSync(consoleLog, '');
  writeFileSync(
    inventory,
    `vm ansible_host=127.0.0.1 ansible_port=${PORT} ansible_user=root ansible_ssh_private_key_file=${key} ansible_ssh_common_args='${knownHosts}' ansible_ssh_timeout=120 ansible_python_interpreter=/usr/bin/python3\n`,
  );

  const keeper = spawn('unshare', ['--net', 'sh', '-ec', BOOT, 'sh', consoleLog, KERNEL_OPTIONS], { cwd: image });
  const ended = once(keeper, 'exit');
  let complaints = '';
  keeper.stderr.on('data', (text) => {
    complaints += text;
  });
  // Until it says so, `beside` would reach the machine's own port.
  const isIsolated = await Promise.race([once(keeper.stdout, 'data').then(() => true), ended.then(() => false)]);
  const beside = (argv) => ['nsenter', `--net=/proc/${keeper.pid}/ns/net`, ...argv];
  const vm = {
    inventory,
    beside,
    /** Runs a shell command on the host as root, and gives its output. A failure throws. */
    async shell(command) {
      const options = [
        '-F',
        'none',
        '-n',
        '-oBatchMode=yes',
        '-oConnectTimeout=60',
        `-p${PORT}`,
        '-i',
        key,
        knownHosts,
      ];
      const [program, ...args] = beside(['ssh', ...options, 'root@127.0.0.1', command]);
      return (await run(program, args, { maxBuffer: 1 << 28 })).stdout;
    },
    /** Waits until the host has started all of its services. */
    async booted() {
      const isUp = (state) => /^(running|degraded)/.test(state);
      for (const deadline = Date.now() + BOOT_SECONDS * 1000; isIsolated && !complaints && Date.now() < deadline; ) {
        if (await vm.shell('systemctl is-system-running --wait || true').then(isUp, () => false)) return;
        await sleep(1000);
      }
      throw new Error(`the VM did not boot: ${complaints}${readFileSync(consoleLog, 'utf8').slice(-2000)}`);
    },
    async stop() {
      keeper.stdin.end();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await vm.booted().catch(async (error) => {
    await vm.stop();
    throw error;
  });
  return vm;
}
