import { Machine } from '../support/machine.ts';

// Real podman and Docker, in a throwaway root. Nothing is pulled: both images are made of the machine's own programs.

export const ENGINE_PACKAGES = ['podman', 'crun', 'docker.io', 'busybox', 'sudo'];
export const PASSWORD = 'open sesame';

/** An overlay cannot hold the engines' stores. The tmpfs on /run also hides the sockets of the machine's own engines. */
const BOOT = `
  for folder in /run /var/lib/docker /var/lib/containers /etc/docker /etc/containers/containers.conf.d; do
    mkdir -p $folder; mount -t tmpfs -o mode=755 tmpfs $folder
  done
  rm -rf /root/.docker
  env -i PATH=/usr/sbin:/usr/bin dockerd --bridge=none --iptables=false --ip-forward=false --ip-masq=false \
    --storage-driver=vfs --exec-opt native.cgroupdriver=cgroupfs >/run/dockerd.log 2>&1 &
  echo $! >/run/dockerd.started`;

const AWAIT_DOCKER = `
  until docker info >/dev/null 2>&1; do
    kill -0 "$(cat /run/dockerd.started)" || { cat /run/dockerd.log; exit 1; }
    sleep 0.1
  done`;

const PODMAN_SETTINGS = `
[containers]
cgroups = "disabled"
default_sysctls = []
default_ulimits = []
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "crun"
`;

/** `busybox` is whole. `debian` is only the settings, and gets the machine's /usr when it runs. Each has /image. */
const MAKE_TREES = `
  useradd -u 4001 -s /bin/sh app; useradd -u 4002 -s /bin/sh ttyonly
  printf '%s:${PASSWORD}\\n' app ttyonly | chpasswd -c SHA256
  mkdir -p /lab/busybox /lab/debian; cd /lab
  for image in busybox debian; do
    mkdir $image/etc $image/root; mkdir -m 1777 $image/tmp; echo $image >$image/image
    cp -a /etc/passwd /etc/group /etc/shadow $image/etc
  done

  mkdir busybox/bin; cp /bin/busybox busybox/bin
  for applet in $(busybox --list); do [ -e "busybox/bin/$applet" ] || ln -s busybox "busybox/bin/$applet"; done
  cp -L --parents $(ldd /bin/busybox | grep -o '/[^ ]*') busybox

  for folder in /bin /sbin /lib /lib64; do [ ! -L $folder ] || cp -P $folder debian; done
  cp -a /etc/pam.d /etc/security /etc/login.defs /etc/alternatives debian/etc
  printf '%s\\n' 'Defaults:ttyonly requiretty' 'Defaults !fqdn' 'root,app,ttyonly ALL=(ALL) ALL' >debian/etc/sudoers`;

export async function startEngines() {
  const machine = await Machine.throwaway({ boot: BOOT, ownCgroup: true });
  try {
    machine.write({
      '/etc/containers/containers.conf.d/test.conf': PODMAN_SETTINGS,
      '/etc/containers/storage.conf':
        '[storage]\ndriver = "vfs"\nrunroot = "/run/containers"\ngraphroot = "/var/lib/containers/storage"\n',
    });
    await machine.sh(MAKE_TREES);
    await machine.sh(AWAIT_DOCKER);
    for (const engine of ['podman', 'docker']) {
      for (const image of ['busybox', 'debian']) {
        await machine.sh(`tar -C /lab/${image} -c . | ${engine} import - localhost/${image}`);
        await startContainer(machine, engine, image, image);
      }
    }
    return machine;
  } catch (error) {
    await machine.stop();
    throw error;
  }
}

/** Before any task may change something there, a read proves that `exec` lands in the image. */
export async function startContainer(machine, engine, image, name) {
  const mounts = image === 'debian' ? '-v /usr:/usr:ro' : '';
  await machine.sh(`
    ${engine} run -d --pull=never --network=none --hostname=localhost --name ${name} ${mounts} localhost/${image} sleep 9999
    test "$(${engine} exec ${name} cat /image)" = ${image}`);
}
