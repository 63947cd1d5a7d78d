import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { sh } from 'fettle/plugin';
import { expect, onTestFinished, test } from 'vitest';
import system from '../../plugins/module/system/index.ts';
import { localHost } from '../support/host.ts';
import { Machine } from '../support/machine.ts';
import { expectConverges, runTask } from '../support/module.ts';
import { isRoot } from '../support/packages.ts';

/** Builds a root that holds nothing but the BusyBox in $0. */
const BUSYBOX_ROOT = `
  root=/busybox-root; mkdir -p $root; cd $root; mkdir -p bin etc/skel home root tmp proc sys dev
  cp "$0" bin/busybox
  for library in $(ldd "$0" 2>/dev/null | grep -o '/[^ ]*'); do install -D "$library" ".$library"; done
  for folder in proc sys dev; do mount --rbind /$folder $folder; done
  chroot . /bin/busybox --install -s /bin
  echo root:x:0:0:root:/root:/bin/sh >etc/passwd; echo root:x:0: >etc/group; echo 'root:*:1:0:::::' >etc/shadow`;

const ROOT_ENV = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin', HOME: '/root', USER: 'root', LOGNAME: 'root' };

/** Shell code that writes a file. `text` is a format for printf. */
export const write = (path, text) => `mkdir -p "$(dirname ${path})"; printf '${text}' >${path}`;

const UNPACK = `
  folder=$1; shift; [ ! -d "$folder" ] || exit 0
  mkdir -p "$folder.new"; cd "$folder.new"
  apt-get download -qq "$@" || { apt-get update -qq; apt-get download -qq "$@"; }
  for file in *.deb; do dpkg -x "$file" .; rm "$file"; done
  mv "$folder.new" "$folder"`;

/** A folder with the files of Debian packages that cannot be installed beside the others. */
export function unpacked(...packages) {
  const folder = `${process.env.XDG_CACHE_HOME ?? `${homedir()}/.cache`}/fettle-tests/${packages[0]}`;
  if (!isRoot || existsSync(folder)) return folder;
  execFileSync('flock', ['/run/lock/fettle-test-packages', 'sh', '-ec', UNPACK, 'sh', folder, ...packages], {
    stdio: 'pipe',
  });
  return folder;
}

/** What tests do with a host whose shells start under `wrapper`. */
export function machineAt(wrapper) {
  const host = localHost({ wrapper, env: ROOT_ENV });
  const moduleNamed = async (name) => {
    const [, load] = Object.entries(system).find(([full]) => full.split('.').at(-1) === name);
    return (await load()).default;
  };
  const shell = (code) => host.query(sh`eval ${code}`);
  return {
    host,
    wrapper,
    shell,
    run: async (name, args, options = {}) => runTask(await moduleNamed(name), args, { host, ...options }),
    /** `look` is shell code that prints the state. Also checks that a run with nothing to do is one round trip. */
    async converge(name, args, look) {
      const module = await moduleNamed(name);
      const result = await expectConverges(module, args, { host, watch: () => shell(`${look}\n:`) });
      const before = host.roundTrips;
      await runTask(module, args, { host });
      expect(host.roundTrips - before, 'round trips with nothing to do').toBe(1);
      return result;
    },
  };
}

/** A throwaway root that lasts for the test, however many shells come and go. `busybox` is the program to make it of. */
export async function throwawayMachine({ busybox } = {}) {
  const machine = await Machine.throwaway();
  onTestFinished(() => machine.stop());
  if (!busybox) return machineAt(machine.command(['env']));
  expect(await machine.execute(['sh', '-ec', BUSYBOX_ROOT, busybox])).toMatchObject({ rc: 0 });
  return machineAt(machine.command(['chroot', '/busybox-root']));
}

/**
 * One test for each row: { does, given?, args, leaves, look?, result?, changed? }. `given` and `look` are shell code,
 * and `leaves` is what `look` prints afterwards. A row with `fails` in place of `leaves` must fail and change nothing.
 */
export function converging(module, rows, { machine = throwawayMachine, given: common = ':', look: usual } = {}) {
  test.each(rows.map((row) => [row.does, row]))(`${module} %s`, async (_, row) => {
    const { given = ':', args, leaves, look = usual, result = {}, changed = true, fails } = row;
    const { shell, converge, run } = await machine();
    await shell(`set -e\n${common}\n${given}`);
    const before = await shell(`${look}\n:`);
    if (fails) await expect(run(module, args)).rejects.toThrow(fails);
    else expect(await converge(module, args, look)).toMatchObject({ changed, ...result });
    expect(await shell(`${look}\n:`)).toEqual(leaves ?? before);
  });
}
