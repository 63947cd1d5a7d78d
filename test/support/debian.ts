import { execFileSync, spawnSync } from 'node:child_process';

export function isInstalled(name) {
  return spawnSync('dpkg-query', ['-W', '-f=${db:Status-Status}', name], { encoding: 'utf8' }).stdout === 'installed';
}

/** The policy file keeps the packages' own services from starting; the lock lets test files install in turn. */
const INSTALL = `
  [ -e /usr/sbin/policy-rc.d ] || { printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d; trap 'rm /usr/sbin/policy-rc.d' EXIT; }
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq && apt-get install -qq -y --no-install-recommends "$@"`;

/** Installs those of the Debian packages that are missing. It needs root. */
export function installPackages(packages) {
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return;
  execFileSync('flock', ['/run/lock/fettle-test-packages', 'sh', '-c', INSTALL, 'sh', ...missing], { stdio: 'pipe' });
}
