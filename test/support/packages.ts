import { describe } from 'vitest';
import { installPackages, isInstalled } from './debian.ts';

export const isRoot = process.getuid?.() === 0;

function whyNot({ packages = [], root = false, lacks }) {
  if (lacks) return lacks;
  if (root && !isRoot) return 'it needs root';
  const missing = packages.filter((name) => !isInstalled(name));
  if (missing.length === 0) return undefined;
  if (!isRoot) return `it needs the Debian packages ${missing.join(', ')}`;
  installPackages(missing);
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
