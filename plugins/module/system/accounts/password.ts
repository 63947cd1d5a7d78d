import { needing } from 'fettle/internal';
import { type Script, sh, textToBytes } from 'fettle/plugin';
import type { UserState } from './read-user.ts';
import type { Toolset } from './tools.ts';
import type { UserArgs } from './user-options.ts';

const SECONDS_A_DAY = 86400;

const unlocked = (hash: string) => hash.replace(/^!+/, '');

/** Neither a crypt hash, in the modern or the DES form, nor one of the marks for "no password". */
export const looksUnhashed = (password: string): boolean =>
  !/^(!*(\$[156]\$.*\$[./\w]+|\$(?![156]\$)[\w-]+\$.*\$.*|[./\w]{13})?|\*+|\*LK\*|!\*)$/.test(password);

/** The hash goes through chpasswd's input, because `useradd -p` would show it to everyone in the process list. */
function setHash(name: string, hash: string): Script {
  return sh`${needing('chpasswd')}; chpasswd -e`.withInput(textToBytes(`${name}:${hash}\n`));
}

function setLock(tools: Toolset, name: string, lock: boolean): Script {
  if (tools === 'busybox') return sh`passwd ${lock ? '-l' : '-u'} ${name}`;
  return sh`usermod ${lock ? '-L' : '-U'} ${name}`;
}

/** As in Ansible, a lock does not make the same password count as different, and a new password lifts the lock. */
export function passwordSteps({ account, shadow, tools }: UserState, args: UserArgs): Script[] {
  const { name, password, password_lock: lock } = args;
  const current = account?.password === 'x' ? shadow?.[1] : account?.password;
  if (password !== undefined && (!account || args.update_password === 'always')) {
    const wouldLock = password.startsWith('!') && !current?.startsWith('!') && lock !== false;
    if (current === undefined || unlocked(current) !== unlocked(password) || wouldLock) {
      return [setHash(name, lock && !password.startsWith('!') ? `!${password}` : password)];
    }
  }
  if (!account || lock === undefined || current?.startsWith('!') === lock) return [];
  // The tools refuse to unlock an account that would be left with no password at all.
  return !lock && current !== undefined && unlocked(current) === '' ? [] : [setLock(tools, name, lock)];
}

/** One chage for whichever of the expiry date and the ageing limits differ. */
export function ageingSteps({ account, shadow, tools }: UserState, args: UserArgs): Script[] {
  const { expires } = args;
  const expiryDay = expires === undefined ? undefined : expires < 0 ? -1 : Math.floor(expires / SECONDS_A_DAY);
  const limits: [flag: string, field: number, wanted: number | undefined][] = [
    ['-m', 3, args.password_expire_min],
    ['-M', 4, args.password_expire_max],
    ['-W', 5, args.password_expire_warn],
    ['-I', 6, args.password_expire_account_disable],
    ['-E', 7, tools === 'busybox' ? undefined : expiryDay],
  ];
  const isSet = (field: number, wanted: number) => account && shadow && Number(shadow[field] || -1) === wanted;
  const flags = limits.flatMap(([name, field, wanted]) =>
    wanted === undefined || isSet(field, wanted) ? [] : [name, wanted],
  );
  return flags.length > 0 ? [sh`chage ${flags} ${args.name}`] : [];
}
