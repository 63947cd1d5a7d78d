// A booted host and a working copy for one project. docs/performance.md describes a project's folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bootSystemdHost, prepareSystemdHost } from '../../test/support/systemd-host.ts';

export const FAR_PORT = 2250;
export const FAR_MS = 50;
const MIRROR_PORT = 3142;

const IMAGE = { packages: ['python3', 'python3-apt', 'ca-certificates', 'e2fsprogs', 'mount', 'passwd'] };
const RELAY = join(import.meta.dirname, '../../test/support/relay.js');

/** Projects lock root out of SSH, and accounts without a password out of sudo. The masked units need a kernel. */
const SET_UP = `
  if ! id deploy >/dev/null 2>&1; then
    useradd -m -s /bin/bash -G sudo deploy
    printf '%s:made-up\\n' root deploy | chpasswd -c SHA512
    echo 'deploy ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/zz-deploy; chmod 440 /etc/sudoers.d/zz-deploy
    printf '127.0.0.1 localhost\\n127.0.1.1 testhost.example.test testhost\\n' >/etc/hosts
    echo 'nameserver 127.0.0.1' >/etc/resolv.conf
    echo 'APT::Install-Recommends false; Acquire::http::Proxy "http://127.0.0.1:${MIRROR_PORT}";' >/etc/apt/apt.conf.d/99zz-bench
    systemctl -q mask --now apt-daily.timer apt-daily-upgrade.timer
    for unit in auditd apparmor systemd-binfmt; do ln -sf /dev/null /etc/systemd/system/$unit.service; done
    systemctl daemon-reload
  fi
  install -d -m 700 -o deploy -g deploy /home/deploy/.ssh
  install -m 600 -o deploy -g deploy /root/.ssh/authorized_keys /home/deploy/.ssh/`;

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** Each repository that the project needs, as [its place in the project, its folder among the checkouts]. */
export const checkoutsOf = (project) =>
  Array.from(textOf(join(project, 'checkouts')).matchAll(/^(\S+)[ \t]+(\S+)/gm), ([, place, name]) => [place, name]);

const downloadsOf = (tree) => `${tree}.downloads`;

/** Builds the host's files, and downloads what the project will install. Only this needs the network. */
export async function prepareProjectHost(project) {
  const tree = await prepareSystemdHost(IMAGE);
  mkdirSync(join(downloadsOf(tree), 'partial'), { recursive: true });
  const settings = {
    'Dir::State': join(tree, 'var/lib/apt'),
    'Dir::State::status': join(tree, 'var/lib/dpkg/status'),
    'Dir::Etc::sourcelist': join(tree, 'etc/apt/sources.list'),
    'Dir::Etc::sourceparts': join(tree, 'etc/apt/sources.list.d'),
    'Dir::Cache::archives': downloadsOf(tree),
    'Dir::Cache::pkgcache': '',
    'Dir::Cache::srcpkgcache': '',
    'Debug::NoLocking': 1,
  };
  const flags = Object.entries(settings).map(([name, value]) => `-o${name}=${value}`);
  const packages = textOf(join(project, 'packages')).match(/\S+/g) ?? [];
  const download = ['-qq', '--download-only', '--no-install-recommends', 'install', ...packages];
  execFileSync('apt-get', [...flags, ...download], { stdio: 'pipe' });
}

function makeWorkingCopy(project, checkouts, copy) {
  const unfinished = `${copy}.new`;
  rmSync(unfinished, { recursive: true, force: true });
  const options = { recursive: true, verbatimSymlinks: true };
  cpSync(project, unfinished, options);
  for (const [place, name] of checkoutsOf(project)) cpSync(join(checkouts, name), join(unfinished, place), options);
  renameSync(unfinished, copy);
}

/** The host's changes and the working copy are in the folder `state`, and are used again if they are there already. */
export async function bootProjectHost(project, checkouts, state) {
  const cwd = join(state, 'project');
  if (!existsSync(cwd)) makeWorkingCopy(project, checkouts, cwd);
  const tree = await prepareSystemdHost(IMAGE);
  const host = await bootSystemdHost({ ...IMAGE, keepIn: state });
  const inside = (script) => {
    const [program, ...args] = host.inside();
    execFileSync(program, [...args, 'sh', '-ec', script], { stdio: 'pipe' });
  };
  inside(SET_UP);
  const servers = [
    [join(import.meta.dirname, 'mirror.js'), `${MIRROR_PORT}`, join(tree, 'var/lib/apt/lists'), downloadsOf(tree)],
    [RELAY, JSON.stringify({ port: FAR_PORT, to: 22, delayMs: FAR_MS / 2 })],
  ].map((words) => {
    const [program, ...args] = host.beside([process.execPath, ...words]);
    return spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  });
  await Promise.all(servers.map(({ stdout }) => once(stdout, 'data')));

  const groups = textOf(join(project, 'groups')).match(/\S+/g) ?? [];
  const login = `ansible_host=127.0.0.1 ansible_user=deploy ansible_ssh_private_key_file=${host.key}`;
  writeFileSync(join(cwd, 'hosts'), [`testhost ${login}\n`, ...groups.map((name) => `[${name}]\ntesthost\n`)].join(''));
  const env = {
    USER: 'root',
    ANSIBLE_INVENTORY: join(cwd, 'hosts'),
    // A project may replace the host's keys.
    ANSIBLE_HOST_KEY_CHECKING: 'false',
    ANSIBLE_SSH_COMMON_ARGS: '-o UserKnownHostsFile=/dev/null',
  };
  const stop = async () => {
    for (const server of servers) server.kill();
    await host.stop();
  };
  return { cwd, env, beside: host.beside, stop };
}
