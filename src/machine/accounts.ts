// The controller's accounts. Node can look up only the present one, and /etc/passwd lacks those of a directory: LDAP's,
// and on macOS every person's. So the others are asked of a program, which uses the system's name service.

import { createRequire } from 'node:module';
import { userInfo } from 'node:os';
import { unlessItFails } from '../helpers/unless-it-fails.ts';

/** Safe to put after a bare `~` in shell code. To bash, `~0` is the current folder. */
export const isPlainUserName = (name: string): boolean => /^(?!0+$)[\w.][\w.@-]*$/.test(name);

/** Undefined under an id that has no account, as is common in containers. */
export const ownAccount = () => unlessItFails(() => userInfo());

/** The answer is not kept, since a play may create or move the account. */
export function homeOf(user: string): string | undefined {
  const own = ownAccount();
  if (user === own?.username) return own.homedir;
  const home = isPlainUserName(user) ? outputOf(`printf %s ~${user}`) : undefined;
  return home?.startsWith('~') ? undefined : home;
}

const names = new Map<number, string | undefined>();

export function nameOfUser(uid: number): string | undefined {
  if (!names.has(uid)) names.set(uid, uid === process.geteuid?.() ? ownAccount()?.username : outputOf(askName(uid)));
  return names.get(uid);
}

/** macOS has no getent, and BusyBox's id takes no number. */
const askName = (uid: number) => `id -un ${uid} || getent passwd ${uid} | cut -d: -f1`;

function outputOf(code: string): string | undefined {
  const { spawnSync }: typeof import('node:child_process') = createRequire(import.meta.filename)('node:child_process');
  return spawnSync('/bin/sh', ['-c', code], { encoding: 'utf8' }).stdout?.trimEnd() || undefined;
}
