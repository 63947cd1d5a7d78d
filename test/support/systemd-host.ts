// A throwaway Debian host, booted with real systemd and sshd. It needs root and the packages in SYSTEMD_HOST_NEEDS.
// The benchmark uses it too, so it imports nothing from vitest.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const run = promisify(execFile);

export const SYSTEMD_HOST_NEEDS = {
  root: true,
  packages: ['mmdebstrap', 'systemd-container', 'iproute2', 'openssh-client'],
};

const BASE_PACKAGES = ['systemd-sysv', 'dbus', 'openssh-server', 'sudo', 'cron', 'tzdata', 'iproute2', 'procps'];
const BOOT_SECONDS = 90;

/** $1 is the tree, $2 its packages, and the rest are packages to download into apt's cache. */
const BUILD = `
  tree=$1 packages=$2; shift 2
  [ -d "$tree" ] && exit
  rm -rf --one-file-system "$tree.new"
  mmdebstrap --quiet --variant=apt --include="$packages" --skip=cleanup/apt \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --aptopt='Acquire::Check-Valid-Until "false"' --aptopt='Acquire::Languages "none"' \
    --customize-hook="apt-get -o Dir=\\"\\$1\\" -o Dir::State::status=\\"\\$1/var/lib/dpkg/status\\" install -qqy --download-only $*" \
    bookworm "$tree.new" http://deb.debian.org/debian
  mv "$tree.new" "$tree"`;

/** Runs in new mount and network namespaces. $1 is the tree, $2 the folder with the keys, and $3 any for the changes. */
const BOOT = `
  tree=$1 folder=$2 root=$2/layers/root changes=\${3:-$2/layers}
  mkdir "$folder/layers"; mount -t tmpfs tmpfs "$folder/layers"; mount -t tmpfs tmpfs /run
  mkdir -p "$changes/upper" "$changes/work" "$root"
  mount -t overlay overlay -o "lowerdir=$tree,upperdir=$changes/upper,workdir=$changes/work" "$root"
  install -D -m 600 "$folder/key.pub" "$root/root/.ssh/authorized_keys"
  if [ ! -e "$changes/upper/etc/hostname" ]; then
    echo testhost >"$root/etc/hostname"; printf '127.0.0.1 localhost\\n127.0.1.1 testhost\\n' >"$root/etc/hosts"
    : >"$root/etc/resolv.conf"
    ln -sf /dev/null "$root/etc/systemd/system/console-getty.service"
  fi
  ip link set lo up

  # Each host gets a control group of its own, below the caller's, so that several can run at once.
  mount -t cgroup2 cgroup2 /sys/fs/cgroup || [ -e /sys/fs/cgroup/cgroup.procs ]
  group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)/\${folder##*/}
  mkdir "$group"
  (
    echo 0 >"$group/cgroup.procs"
    exec systemd-nspawn --quiet --boot --register=no --keep-unit --console=passive --link-journal=no \
      --resolv-conf=off --timezone=off --kill-signal=SIGKILL --machine=testhost --directory="$root"
  ) &
  # Standard input closes when the caller stops the host, or dies.
  cat >/dev/null
  kill $! || true; wait
  for attempt in 1 2 3 4 5; do find "$group" -depth -type d -delete 2>/dev/null && break; sleep 0.2; done`;

/** The id of the nearest process below `pid` that has the name. */
function descendantNamed(pid, name) {
  const queue = [pid];
  for (const parent of queue) {
    for (const child of readFileSync(`/proc/${parent}/task/${parent}/children`, 'utf8').match(/\d+/g) ?? []) {
      if (readFileSync(`/proc/${child}/comm`, 'utf8') === `${name}\n`) return child;
      queue.push(child);
    }
  }
  throw new Error(`process ${pid} has no descendant named ${name}`);
}

/** Builds the host's files, once for each choice of packages. Only this needs the network. */
export async function prepareSystemdHost({ packages: more = [], downloads = [] } = {}) {
  const packages = [...BASE_PACKAGES, ...more];
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fettle-tests');
  const recipe = createHash('sha256')
    .update(JSON.stringify([BUILD, packages, downloads]))
    .digest('hex');
  const tree = join(cache, `systemd-host-${recipe.slice(0, 12)}`);
  mkdirSync(cache, { recursive: true });
  await run('flock', [`${tree}.lock`, 'sh', '-ec', BUILD, 'sh', tree, packages.join(','), ...downloads]);
  return tree;
}

/**
 * Boots a host whose changes vanish at `stop()`. `packages` are installed on it. `downloads` are only in its apt cache,
 * with what they depend on, since it has no network but its own loopback. So whatever connects to it must run there
 * too: `beside(argv)` gives the command line for that, and `inventory` is a file that names the host as `testhost`.
 * With the folder `keepIn`, the changes are kept there for the next boot.
 */
export async function bootSystemdHost({ packages = [], downloads = [], keepIn = '' } = {}) {
  const tree = await prepareSystemdHost({ packages, downloads });
  const folder = mkdtempSync(join(tmpdir(), 'fettle-host-'));
  const [key, knownHosts, inventory] = ['key', 'known_hosts', 'inventory'].map((name) => join(folder, name));
  const sshOptions = ['-o', `UserKnownHostsFile=${knownHosts}`];
  await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(knownHosts, `127.0.0.1 ${readFileSync(join(tree, 'etc/ssh/ssh_host_ed25519_key.pub'))}`);
  writeFileSync(
    inventory,
    `testhost ansible_host=127.0.0.1 ansible_user=root ansible_ssh_private_key_file=${key} ansible_ssh_common_args='${sshOptions.join(' ')}'\n`,
  );

  const keeper = spawn('unshare', ['--mount', '--net', 'sh', '-ec', BOOT, 'sh', tree, folder, keepIn]);
  const ended = once(keeper, 'exit');
  let complaints = '';
  keeper.stderr.on('data', (text) => {
    complaints += text;
  });
  const beside = (argv) => ['nsenter', `--net=/proc/${keeper.pid}/ns/net`, ...argv];
  const host = {
    inventory,
    key,
    knownHosts,
    beside,
    /** The start of a command line that runs on the host itself, without SSH. */
    inside: () => ['nsenter', '--all', `--target=${descendantNamed(keeper.pid, 'systemd')}`],
    /** Runs a shell command on the host as root, and gives its output. A failure throws. */
    async shell(command) {
      const [program, ...args] = beside(['ssh', '-F', 'none', '-n', '-oBatchMode=yes', '-i', key, ...sshOptions]);
      return (await run(program, [...args, 'root@127.0.0.1', command], { maxBuffer: 1 << 28 })).stdout;
    },
    async stop() {
      keeper.stdin.end();
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };

  // The mounts in `folder` appear only inside the namespaces, so once it is there `beside` reaches the host and not the machine.
  const isIsolated = () => readFileSync(`/proc/${keeper.pid}/mounts`, 'utf8').includes(folder);
  // Not over SSH, which a kept host may have closed to root.
  const stateInside = async () => {
    const [program, ...args] = host.inside();
    return (await run(program, [...args, 'sh', '-c', 'systemctl is-system-running --wait || true'])).stdout;
  };
  const isUp = async () => /^(running|degraded)/.test(await stateInside().catch(() => ''));
  for (const deadline = Date.now() + BOOT_SECONDS * 1000; Date.now() < deadline && keeper.exitCode === null; ) {
    if (isIsolated() && (await isUp())) return host;
    await sleep(200);
  }
  await host.stop();
  throw new Error(`the systemd host did not boot: ${complaints}`);
}
