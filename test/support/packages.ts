import { execFileSync, spawnSync } from 'node:child_process';
import { describe } from 'vitest';

export const isRoot = process.getuid?.() === 0;

function isInstalled(name) {
  return spawnSync('dpkg-query', ['-W', '-f=${db:Status-Status}', name], { encoding: 'utf8' }).stdout === 'installed';
}

/** The policy file keeps the packages' own services from starting; the lock lets test files install in turn. */
const INSTALL = `
  [ -e /usr/sbin/policy-rc.d ] || { printf '#!/bin/sh\\nexit 101\\n' >/usr/sbin/policy-rc.d; chmod +x /usr/sbin/policy-rc.d; trap 'rm /usr/sbin/policy-rc.d' EXIT; }
  export DEBIAN_FRONTEND=noninteractive
  apt-get update -qq && apt-get install -qq -y --no-install-recommends "$@"`;

function whyNot({ packages = [], root = false }) {
  if (root && !isRoot) return 'it needs root';
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return undefined;
  if (!isRoot) return `it needs the Debian packages ${missing.join(', ')}`;
  execFileSync('flock', ['/run/lock/fettle-test-packages', 'sh', '-c', INSTALL, 'sh', ...missing], { stdio: 'pipe' });
  return undefined;
}

/**
 * A suite that needs root or Debian packages. As root it installs what is missing; otherwise it is skipped and says
 * why. Under CI=true nothing may be skipped.
 */
export function describeWith(needs, name, body) {
  const reason = whyNot(needs);
  if (!reason) return describe(name, body);
  if (process.env.CI === 'true') throw new Error(`"${name}" cannot run: ${reason}`);
  console.warn(`Skipping "${name}": ${reason}`);
  return describe.skipIf(reason)(name, body);
}
