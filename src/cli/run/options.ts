import { InvalidArgumentError } from 'commander';
import { settingsAmong } from '../../config/settings.ts';
import * as shared from '../frame/flags.ts';
import type { Io } from '../frame/io.ts';
import { type FlagValues, ownFlags, text, toggle } from '../frame/program.ts';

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
