import { failWith } from 'fettle/internal';
import { ModuleFailure, type Step, sh } from 'fettle/plugin';
import type { Account, Group } from './database.ts';
import { createHome, labelHome, makeParents } from './home.ts';
import { type Changes, type Memberships, PROVIDERS } from './providers.ts';
import { loadAccount, type UserState, wantedGroups } from './read-user.ts';
import type { UserArgs } from './user-options.ts';

function findGroup({ groups }: UserState, nameOrId: string): Group | undefined {
  return groups.find(({ name }) => name === nameOrId) ?? groups.find(({ gid }) => String(gid) === nameOrId);
}

const noSuchGroup = (name: string) => `Group ${name} does not exist`;

function requireGroup(state: UserState, nameOrId: string): Group {
  const group = findGroup(state, nameOrId);
  if (!group) throw new ModuleFailure(noSuchGroup(nameOrId));
  return group;
}

export function creationSteps(state: UserState, args: UserArgs): Step[] {
  const groups = wantedGroups(args) ?? [];
  const missing = [args.group ?? [], groups].flat().find((name) => !findGroup(state, name));
  // It fails only when it is applied: in check mode, an earlier task may be about to create the group.
  if (missing !== undefined) return [failWith(noSuchGroup(missing))];
  const user = {
    primaryGroup: args.group === undefined ? undefined : requireGroup(state, args.group).name,
    groups: [...new Set(groups.map((name) => requireGroup(state, name).name))],
    namesake: state.groups.find(({ name }) => name === args.name),
  };
  const parents = args.home && args.create_home ? [makeParents(args.home)] : [];
  const labels = args.create_home && !state.hasHomeParent ? labelHome(state.platform, args) : [];
  return [
    ...parents,
    ...PROVIDERS[state.tools].create(user, args),
    ...labels.map((label) => sh`${loadAccount(args)}; [ -n "$home" ] || exit 1; ${label}`),
  ];
}

export function fieldChanges(state: UserState, account: Account, args: UserArgs): Changes {
  const differing = <Field extends keyof Changes>(field: Field, wanted: Account[Field] | undefined) =>
    wanted === undefined || wanted === account[field] ? {} : { [field]: wanted };
  return {
    ...differing('uid', args.uid),
    ...differing('gid', args.group === undefined ? undefined : requireGroup(state, args.group).gid),
    ...differing('comment', args.comment),
    ...differing('home', args.home),
    ...differing('shell', args.shell),
  };
}

function memberships(state: UserState, { name }: Account, args: UserArgs): Memberships | undefined {
  const wanted = wantedGroups(args)?.map((group) => requireGroup(state, group).name);
  if (!wanted) return undefined;
  const current = new Set(state.groups.filter(({ members }) => members.includes(name)).map((group) => group.name));
  const all = [...new Set(wanted)];
  const join = all.filter((group) => !current.has(group));
  const leave = args.append ? [] : [...current].filter((group) => !all.includes(group));
  return join.length + leave.length > 0 ? { join, leave, all } : undefined;
}

export function modificationSteps(state: UserState, account: Account, args: UserArgs): Step[] {
  const provider = PROVIDERS[state.tools];
  const changes = fieldChanges(state, account, args);
  const regrouping = memberships(state, account, args);
  return [
    ...(changes.home && args.move_home ? [makeParents(changes.home)] : []),
    ...(Object.keys(changes).length > 0 ? provider.modify(changes, args, state) : []),
    ...(regrouping ? provider.regroup(regrouping, args.name) : []),
  ];
}

export function homeSteps({ account, hasHome, platform }: UserState, args: UserArgs): Step[] {
  const isMissing = account && args.create_home && !hasHome && (args.home ?? account.home) !== '';
  return isMissing ? [createHome(loadAccount(args), args, platform)] : [];
}
