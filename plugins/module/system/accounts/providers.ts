import { failWith, flagsOf } from 'fettle/internal';
import { ModuleFailure, planWrite, putLine, type Step, sh, textOf } from 'fettle/plugin';
import type { Account, Group } from './database.ts';
import type { UserState } from './read-user.ts';
import { loginDefaults, type Toolset } from './tools.ts';
import type { UserArgs } from './user-options.ts';

/** The fields of an account that must change. */
export type Changes = Partial<Pick<Account, 'uid' | 'gid' | 'comment' | 'home' | 'shell'>>;

export interface Memberships {
  readonly join: readonly string[];
  readonly leave: readonly string[];
  /** All of them, afterwards. */
  readonly all: readonly string[];
}

export interface NewUser {
  /** Its name, or else what the task said. */
  readonly primaryGroup?: string;
  readonly groups: readonly string[];
  /** A group that already has the user's name. */
  readonly namesake?: Group;
}

/** One family of programs for changing accounts. */
export interface UserProvider {
  create(user: NewUser, args: UserArgs): Step[];
  modify(changes: Changes, args: UserArgs, state: UserState): readonly Step[];
  regroup(memberships: Memberships, name: string): Step[];
  remove(args: UserArgs): Step;
}

function fieldFlags({ uid, gid, comment, home, shell }: Omit<Changes, 'gid'> & { gid?: number | string }) {
  return flagsOf({ '-u': uid, '-g': gid, '-c': comment, '-d': home, '-s': shell });
}

const shadow: UserProvider = {
  create({ primaryGroup, groups, namesake }, args) {
    const { create_home, system, uid } = args;
    const flags = flagsOf({
      '-o': args.non_unique && uid !== undefined,
      '-N': namesake && primaryGroup === undefined,
      '-r': system,
      [create_home ? '-m' : '-M']: true,
      '-G': groups.join(',') || undefined,
      '-k': create_home && args.skeleton,
      '-Z': args.seuser,
    });
    const defaults = loginDefaults({ UMASK: args.umask, UID_MIN: args.uid_min, UID_MAX: args.uid_max });
    return [sh`useradd ${fieldFlags({ ...args, gid: primaryGroup })} ${flags} ${defaults} ${args.name}`];
  },
  modify(changes, { name, non_unique, move_home }) {
    const flags = flagsOf({ '-o': non_unique && changes.uid !== undefined, '-m': move_home && Boolean(changes.home) });
    return [sh`usermod ${fieldFlags(changes)} ${flags} ${name}`];
  },
  regroup: ({ join, leave, all }, name) => [
    leave.length > 0 ? sh`usermod -G ${all.join(',')} ${name}` : sh`usermod -a -G ${join.join(',')} ${name}`,
  ],
  remove: ({ name, force, remove }) => sh`userdel ${flagsOf({ '-f': force, '-r': remove })} ${name}`,
};

const libuser: UserProvider = {
  create({ primaryGroup, groups }, args) {
    const flags = flagsOf({ '-r': args.system, '-M': !args.create_home, '-k': args.skeleton });
    return [
      sh`luseradd ${fieldFlags({ ...args, gid: primaryGroup })} ${flags} ${args.name}`,
      ...libuser.regroup({ join: groups, leave: [], all: groups }, args.name),
    ];
  },
  modify: (changes, { name, move_home }) => [
    sh`lusermod ${fieldFlags(changes)} ${flagsOf({ '-m': move_home && Boolean(changes.home) })} ${name}`,
  ],
  regroup: ({ join, leave }, name) => [
    ...join.map((group) => sh`lgroupmod -M ${name} ${group}`),
    ...leave.map((group) => sh`lgroupmod -m ${name} ${group}`),
  ],
  remove: ({ name, remove }) => sh`luserdel ${flagsOf({ '-r': remove })} ${name}`,
};

const busybox: UserProvider = {
  create({ primaryGroup, groups, namesake }, args) {
    const flags = flagsOf({
      '-u': args.uid,
      '-G': primaryGroup ?? namesake?.name,
      '-g': args.comment,
      '-h': args.home,
      '-s': args.shell,
      '-k': args.skeleton,
      '-S': args.system,
      '-H': !args.create_home,
    });
    return [
      sh`adduser -D ${flags} ${args.name}`,
      ...busybox.regroup({ join: groups, leave: [], all: groups }, args.name),
    ];
  },
  modify(changes, { name, move_home, non_unique }, { account, passwd }) {
    if (!account || !passwd) return [];
    const { password, uid, gid, comment, home, shell } = { ...account, ...changes };
    const isTaken = new RegExp(`^[^:]*:[^:]*:${changes.uid}:`, 'm').test(textOf(passwd));
    if (isTaken && !non_unique) throw new ModuleFailure(`UID '${uid}' already exists`);
    const entry = [name, password, uid, gid, comment, home, shell].join(':');
    const edited = putLine(textOf(passwd), (line) => line.startsWith(`${name}:`), entry);
    const move = sh`[ ! -e ${account.home} ] || { [ ! -e ${home} ] || ${failWith(`${home} exists`)}; mv -- ${account.home} ${home}; }`;
    // Like usermod, this leaves a shared home such as / alone.
    const handOver = sh`[ "$(stat -c %u ${home})" != ${account.uid} ] || find ${home} -xdev -user ${account.uid} -exec chown -h ${uid} {} +`;
    return [
      ...(move_home && changes.home ? [move] : []),
      ...planWrite(passwd, edited).steps,
      ...(changes.uid === undefined ? [] : [handOver]),
    ];
  },
  regroup: ({ join, leave }, name) => [
    ...join.map((group) => sh`addgroup ${name} ${group}`),
    ...leave.map((group) => sh`delgroup ${name} ${group}`),
  ],
  remove: ({ name, remove }) => sh`deluser ${flagsOf({ '--remove-home': remove })} ${name}`,
};

export const PROVIDERS: Readonly<Record<Toolset, UserProvider>> = { shadow, libuser, busybox };
