import { InvalidArgumentError } from 'commander';
import { settingsAmong } from '../../config/settings.ts';
import * as shared from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, integer, ownFlags, text, toggle } from '../frame/program.ts';

/** What the ad-hoc and playbook commands both take. */
export const RUN_FLAGS = {
  ...shared.INVENTORY_FLAGS,
  ...shared.EXTRA_VARS_FLAGS,
  ...shared.CHECK_FLAGS,
  ...shared.VERBOSITY_FLAGS,
  forks: integer('-f, --forks COUNT', 'how many hosts to work on at once (default: change 5, read 50)', 1),
  listHosts: toggle('--list-hosts', 'list the hosts that match, and run nothing'),
  ...shared.CONNECTION_FLAGS,
  // Vagrant falls back to the names with "sudo" when Python has no package named ansible.
  become: toggle('-b, --become, --sudo', 'run tasks as another user'),
  becomeUser: text('--become-user, --sudo-user USER', 'the user to become (default: root)'),
  becomeMethod: text('--become-method NAME', 'how to become that user (default: sudo)'),
  ...shared.BECOME_PASSWORD_FLAGS,
  ...shared.VAULT_FLAGS,
  ...shared.MODULE_PATH_FLAGS,
  ...ownFlags({
    live: toggle('--live', 'show the output of command, shell and script as it appears'),
    plan: toggle('--plan', 'check mode, with changes grouped across hosts; exit 10 if there are any'),
    reportFile: {
      ...text('--report FILE', 'also write the run as an HTML page'),
      // Else `--report site.yml other.yml` would overwrite a playbook.
      parse(path: string) {
        if (/\.html?$/i.test(path)) return path;
        throw new InvalidArgumentError('Its name must end in .html.');
      },
    },
    showSecrets: toggle('--show-secrets', 'do not mask vault values and passwords'),
  }),
};

export type RunFlags = FlagValues<typeof RUN_FLAGS>;

/** The options that say which project, hosts and variables are meant. */
export function projectOptions(flags: RunFlags, io: Io) {
  const { limit, extraVars } = flags;
  return {
    settings: settingsAmong(flags),
    terminal: io.terminal,
    secrets: io.secrets,
    display: io.display,
    limit,
    extraVars,
  };
}
