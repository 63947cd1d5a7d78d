import { fromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { Run } from './run.ts';

/** The run's options under Ansible's names, for the plugins that read `context.CLIARGS`. */
export function commandLineOf({ project: { settings }, options, inventory, check, diff, tags }: Run): Dict {
  return fromPlain({
    ask_pass: settings.askPass,
    ask_vault_pass: settings.askVaultPass,
    become: settings.become,
    become_ask_pass: settings.becomeAskPass,
    become_method: settings.becomeMethod,
    become_user: settings.becomeUser ?? null,
    check,
    connection: settings.transport,
    diff,
    extra_vars: (options.extraVars ?? []).filter((given) => typeof given === 'string'),
    flush_cache: options.flushCache ?? false,
    force_handlers: settings.forceHandlers,
    forks: settings.forks,
    inventory: [...inventory.sources],
    private_key_file: settings.privateKeyFile ?? null,
    remote_user: settings.remoteUser ?? null,
    skip_tags: [...tags.skip],
    ssh_common_args: settings.sshCommonArgs ?? null,
    ssh_extra_args: settings.sshExtraArgs ?? null,
    start_at_task: options.startAtTask ?? null,
    step: options.step ?? false,
    subset: options.limit ?? null,
    tags: [...tags.only],
    timeout: settings.timeout,
    vault_password_files: [...settings.vaultPasswordFiles],
    verbosity: settings.verbosity,
  });
}
