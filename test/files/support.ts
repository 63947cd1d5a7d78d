import { execFileSync } from 'node:child_process';
import catalog from '../../plugins/module/files/index.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { expectConverges, runTask } from '../support/module.ts';

export async function moduleNamed(name) {
  const [, load] = Object.entries(catalog).find(([full]) => full.split('.').at(-1) === name);
  return (await load()).default;
}

/** The options of a `localHost` for each kind of target. */
export const TARGETS = {
  gnu: () => ({}),
  busybox() {
    const bin = scratch();
    execFileSync('busybox', ['--install', '-s', bin]);
    return { shell: `${bin}/sh`, env: { PATH: bin } };
  },
};

/** A folder prepared by shell code, which is both the host's working directory and where the task's own files are. */
export function workspace(given = ':', hostOptions = {}) {
  const folder = scratch();
  const shell = (code) =>
    execFileSync('bash', ['-ec', `umask 022; ${code}`], { cwd: folder, encoding: 'latin1' }).trimEnd();
  shell(given);
  const host = localHost({ cwd: folder, ...hostOptions });
  return {
    folder,
    host,
    shell,
    run: async (name, args, options = {}) => runTask(await moduleNamed(name), args, { host, folder, ...options }),
    converge: async (name, args) => expectConverges(await moduleNamed(name), args, { host, folder, watch: folder }),
  };
}

/** The options of a `localHost` on which the program is this shell code. $real is the program itself. */
export function wrapping(program, code) {
  const folder = scratch({ [program]: `#!/bin/sh\nreal=/usr/bin/${program}\n${code}\n` });
  return { env: { PATH: `${folder}:/usr/bin:/bin` } };
}
