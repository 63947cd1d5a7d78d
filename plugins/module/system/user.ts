import { Survey, surveyScript } from 'fettle/internal';
import { defineModule, ModuleFailure, type ModuleResult, type Plan, type ReadOnlyHost, readFile } from 'fettle/plugin';
import { checkFields, checkName } from './accounts/database.ts';
import { ageingSteps, looksUnhashed, passwordSteps } from './accounts/password.ts';
import { creationSteps, fieldChanges, homeSteps, modificationSteps } from './accounts/plan-user.ts';
import { PROVIDERS } from './accounts/providers.ts';
import {
  accountOutputs,
  loadAccount,
  parseOutputs,
  readUser,
  type UserState,
  wantedGroups,
} from './accounts/read-user.ts';
import { generateKey, keyResult } from './accounts/ssh-key.ts';
import { ACCOUNTS_FALLBACK, refuseWith, remarks } from './accounts/tools.ts';
import { options, type UserArgs } from './accounts/user-options.ts';
import { checkOneLine } from './shared/refusals.ts';

/** userdel and usermod refuse to work on an account that has processes, and our own shells would count. */
function needsIdleAccount(state: UserState, args: UserArgs): boolean {
  if (!state.account) return false;
  if (args.state === 'absent') return true;
  const { uid, home } = fieldChanges(state, state.account, args);
  return uid !== undefined || home !== undefined;
}

async function read(host: ReadOnlyHost, args: UserArgs): Promise<UserState> {
  const { comment, home, shell, password, ssh_key_passphrase, umask } = args;
  for (const name of [args.name, args.group ?? [], wantedGroups(args) ?? []].flat()) checkName(name);
  checkFields({ comment, home, shell, password });
  checkOneLine({ ssh_key_passphrase });
  if (umask !== undefined && !/^[0-7]{1,4}$/.test(umask)) {
    throw new ModuleFailure(`umask must be octal digits, not "${umask}"`);
  }
  const state = await readUser(host, args);
  const { tools, account } = state;
  if (tools !== 'busybox' || !account || args.state === 'absent') return state;
  if (Object.keys(fieldChanges(state, account, args)).length === 0) return state;
  return { ...state, passwd: await readFile(host, '/etc/passwd', { content: true, follow: true }) };
}

function refuseUnsupported({ tools, account, shadow }: UserState, args: UserArgs): void {
  if (tools === 'shadow') return;
  const { umask, uid_min, uid_max, seuser, non_unique } = args;
  if (!account) refuseWith(tools, { umask, uid_min, uid_max, seuser, non_unique });
  const ageing = Object.entries(args).filter(([name]) => name.startsWith('password_expire_'));
  const staysUnlimited = (args.expires ?? -1) < 0 && Number(shadow?.[7] || -1) < 0;
  const expires = staysUnlimited ? undefined : args.expires;
  if (tools === 'busybox') refuseWith(tools, { ...Object.fromEntries(ageing), expires });
}

function warningsFor({ key }: UserState, args: UserArgs): string[] {
  return [
    looksUnhashed(args.password ?? '') && 'password does not look like a hash; make one with the password_hash filter',
    args.append && !args.groups && 'append has no effect without groups',
    args.force && key?.exists && `force replaces the SSH key ${key.path}`,
  ].flatMap((warning) => warning || []);
}

function describe({ account, key }: Pick<UserState, 'account' | 'key'>): ModuleResult {
  if (!account) return {};
  const { uid, gid, comment, home, shell } = account;
  return { uid, group: gid, comment, home, shell, ...keyResult(key) };
}

function planPresent(state: UserState, args: UserArgs): Plan {
  const { account, key } = state;
  const { name, append, move_home, create_home, system } = args;
  refuseUnsupported(state, args);
  const changes = account ? modificationSteps(state, account, args) : creationSteps(state, args);
  const needsKey =
    args.generate_ssh_key && (args.force || !key?.exists || (args.home !== undefined && args.home !== account?.home));
  const steps = [
    ...changes,
    ...passwordSteps(state, args),
    ...ageingSteps(state, args),
    ...homeSteps(state, args),
    ...(needsKey ? [generateKey(loadAccount(args), args, state.platform)] : []),
  ];
  const result = {
    name,
    state: 'present',
    ...(account ? { append, move_home } : { create_home, system }),
    groups: args.groups?.join(','),
    password: args.password === undefined ? undefined : 'NOT_LOGGING_PASSWORD',
    ...describe(state),
  };
  return {
    steps: steps.length > 0 ? [...steps, surveyScript([{ outputs: accountOutputs(args) }])] : [],
    warnings: warningsFor(state, args),
    // As in Ansible, check mode says no more of creating or removing an account than that it is a change.
    result: account && result,
    async finish(replies, host) {
      // A shell keeps the groups and the home that it started with.
      if (account && changes.length > 0) await host.renewSessions();
      const survey = new Survey(replies.at(-1)?.stdout ?? '');
      return { ...result, ...describe(parseOutputs(survey, args)), ...remarks(replies.slice(0, -1)) };
    },
  };
}

function planAbsent(state: UserState, args: UserArgs): Plan {
  const { name, force, remove } = args;
  const result = { name, state: 'absent' };
  if (!state.account) return { steps: [], result };
  return {
    steps: [PROVIDERS[state.tools].remove(args)],
    finish: (replies) => ({ ...result, force, remove, ...remarks(replies) }),
  };
}

export default defineModule({
  doc: 'Creates, changes and removes user accounts.',
  options,
  platforms: ['Linux'],
  fallback: ACCOUNTS_FALLBACK,
  readsAhead: true,
  read,
  decide: (state, args) => ({
    ...(args.state === 'absent' ? planAbsent(state, args) : planPresent(state, args)),
    prepare: (host) => needsIdleAccount(state, args) && host.renewSessions(),
    explain: ({ message, reply }) => new ModuleFailure(message, { name: args.name, rc: reply.rc }),
  }),
});
