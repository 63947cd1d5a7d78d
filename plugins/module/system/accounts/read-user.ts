import { type Platform, parentOf, type Survey, surveyHost } from 'fettle/internal';
import { type HostFile, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';
import { groupEntry, localEntry, passwdEntry } from '../../shared/account-entries.ts';
import { type Account, type Group, parseAccount, parseGroup } from './database.ts';
import { describeKey, type KeyState, parseKey } from './ssh-key.ts';
import { TOOL_PROGRAMS, type Toolset, toolsetOf } from './tools.ts';
import type { UserArgs } from './user-options.ts';

export interface UserState {
  readonly platform: Platform;
  readonly tools: Toolset;
  readonly account?: Account;
  /** The fields of its line in /etc/shadow, when they were needed and could be read. */
  readonly shadow?: readonly string[];
  /** The groups that the task names, and every other one that can be listed when it gives `groups`. */
  readonly groups: readonly Group[];
  /** Whether the home that it should have is there. */
  readonly hasHome: boolean;
  /** Whether the folder that `home` goes in is there. */
  readonly hasHomeParent: boolean;
  readonly key?: KeyState;
  /** /etc/passwd, where it may have to be edited: BusyBox has no usermod. */
  readonly passwd?: HostFile;
}

/** The names in `groups`, whose items may hold commas themselves. */
export function wantedGroups({ groups }: UserArgs): string[] | undefined {
  return groups?.flatMap((item) => item.split(',').map((name) => name.trim())).filter(Boolean);
}

/** Sets $entry, and from it $ids as "uid:gid" and $home. */
export function loadAccount({ name, local }: UserArgs): Script {
  const lookUp = local ? sh`${localEntry} /etc/passwd ${name}` : sh`${passwdEntry} ${name}`;
  return sh`entry=$(${lookUp}); ids=\${entry#*:*:}; home=\${ids#*:*:*:}; home=\${home%:*}; ids=\${ids%:*:*:*}`;
}

function groupsScript(args: UserArgs): Script {
  const named = sh`for name in ${args.name} ${args.group ?? []} ${wantedGroups(args) ?? []}; do ${groupEntry} "$name"; done`;
  // Without getent, a group that is given by its id is found only by listing them all.
  if (args.groups)
    return sh`${args.local ? sh`cat /etc/group` : sh`getent group || cat /etc/group`}; section named; ${named}`;
  return sh`[ -n "$entry" ] && [ -z ${args.group ?? ''} ] || { have getent || cat /etc/group; section named; ${named}; }`;
}

function needsShadow(args: UserArgs): boolean {
  return Object.entries(args).some(([name, value]) => /^(password|expires)/.test(name) && value !== undefined);
}

/** Asks about the account as it is now. `decide` has it run again after the changes, for the result. */
export function accountOutputs(args: UserArgs): Record<string, Script> {
  return {
    account: sh`${loadAccount(args)}; printf '%s\n' "$entry"`,
    ...(args.generate_ssh_key && { key: describeKey(args) }),
  };
}

export function parseOutputs(survey: Survey, args: UserArgs): Pick<UserState, 'account' | 'key'> {
  const account = parseAccount(survey.lines('account')[0], args.name);
  return { account, key: account && args.generate_ssh_key ? parseKey(survey) : undefined };
}

export async function readUser(host: ReadOnlyHost, args: UserArgs): Promise<UserState> {
  const { name, home } = args;
  const survey = await surveyHost(host, {
    programs: TOOL_PROGRAMS,
    outputs: {
      ...accountOutputs(args),
      home: sh`[ -e ${home ?? sh`"$home"`} ] && echo yes`,
      ...(home && { parent: sh`[ -d ${parentOf(home)} ] && echo yes` }),
      groups: groupsScript(args),
      ...(needsShadow(args) && { shadow: sh`${localEntry} /etc/shadow ${name} || getent shadow ${name}` }),
    },
  });
  const tools = toolsetOf(survey, args.local);
  return {
    platform: await host.platform(),
    tools,
    ...parseOutputs(survey, args),
    shadow: survey.lines('shadow')[0]?.split(':'),
    groups: [...survey.lines('groups'), ...survey.lines('named')].flatMap((line) => parseGroup(line) ?? []),
    hasHome: survey.output('home') !== '',
    hasHomeParent: !home || survey.output('parent') !== '',
  };
}
