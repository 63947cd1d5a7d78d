import type { Settings } from '../../config/settings.ts';
import { readPasswordFile } from '../../vault/password-source.ts';
import * as shared from '../flags.ts';
import type { Io } from '../io.ts';
import { type FlagValues, ownFlags, toggle } from '../program.ts';

/** What the ad-hoc and playbook commands both take. */
export const RUN_FLAGS = {
  ...shared.INVENTORY_FLAGS,
  ...shared.EXTRA_VARS_FLAGS,
  ...shared.CHECK_FLAGS,
  ...shared.VERBOSITY_FLAGS,
  ...shared.FORKS_FLAGS,
  ...shared.LIST_HOSTS_FLAGS,
  ...shared.CONNECTION_FLAGS,
  ...shared.BECOME_FLAGS,
  ...shared.VAULT_FLAGS,
  ...shared.MODULE_PATH_FLAGS,
  ...ownFlags({
    live: toggle('--live', 'show the output of command, shell and script as it appears'),
    showSecrets: toggle('--show-secrets', 'do not mask vault values and passwords'),
  }),
};

export type RunFlags = FlagValues<typeof RUN_FLAGS>;

/** The options that say which project, hosts and variables are meant. */
export function projectOptions(flags: RunFlags, io: Io) {
  const { limit, extraVars, showSecrets } = flags;
  if (showSecrets) io.display.hide(undefined);
  return { settings: flags, terminal: io.terminal, secrets: io.secrets, showSecrets, limit, extraVars };
}

/** Those, and what it takes to connect and to print. Passwords are asked for here. */
export async function runOptions(flags: RunFlags, settings: Settings, io: Io) {
  const { check, flushCache, live } = flags;
  return {
    ...projectOptions(flags, io),
    check,
    diff: settings.diffAlways,
    flushCache,
    live,
    display: io.display,
    passwords: await obtainPasswords(settings, io),
    signal: io.signal,
  };
}

async function obtainPasswords(settings: Settings, { terminal, secrets }: Io) {
  const obtain = async (asks: boolean, prompt: string, file: string | undefined) => {
    const password = asks ? await terminal.ask(prompt, { hidden: true }) : file && (await readPasswordFile(file, settings.config)).toString();
    if (password) secrets.add(password);
    return password || undefined;
  };
  const { askPass, becomeAskPass } = settings;
  const connection = await obtain(askPass, 'SSH password: ', settings.connectionPasswordFile);
  const prompt = askPass ? 'BECOME password[defaults to SSH password]: ' : 'BECOME password: ';
  const become = await obtain(becomeAskPass, prompt, settings.becomePasswordFile);
  return { connection, become: become ?? (askPass && becomeAskPass ? connection : undefined) };
}
