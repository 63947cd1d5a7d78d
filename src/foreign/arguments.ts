import type { TaskContext } from '../plugin/module.ts';
import { Options } from '../plugin/options/options.ts';
import { remoteTmpOf } from '../plugin/temporary-folder.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { type Dict, isDict } from '../values/value.ts';

/** Only the module knows its options, so it is given whatever the task has. */
export class UncheckedOptions extends Options<Dict> {
  constructor() {
    super({});
  }

  override parse(args: Dict | PlainObject): Dict {
    return isDict(args) ? args : fromPlain(args);
  }

  override validate() {
    return { values: {}, problems: [] };
  }

  override checkNames() {
    return [];
  }
}

/** The task's arguments and the internal ones. Those that only a recent ansible-core accepts are left out. */
export async function moduleArguments(
  name: string,
  args: Dict,
  context: TaskContext,
  { tmpdir, socket }: { tmpdir?: string; socket?: string } = {},
): Promise<Dict> {
  const { settings } = context.controller;
  const internal = fromPlain({
    _ansible_check_mode: context.check,
    _ansible_no_log: context.noLog || settings.noTargetSyslog,
    _ansible_debug: false,
    _ansible_diff: context.diff,
    _ansible_verbosity: settings.verbosity,
    _ansible_version: settings.ansibleVersion,
    _ansible_module_name: name,
    _ansible_syslog_facility: settings.syslogFacility,
    _ansible_selinux_special_fs: settings.selinuxSpecialFs,
    _ansible_socket: socket ?? null,
    _ansible_shell_executable: (await context.connectionDetails()).executable ?? '/bin/sh',
    _ansible_keep_remote_files: false,
    _ansible_tmpdir: tmpdir ?? null,
    _ansible_remote_tmp: await remoteTmpOf(context),
  });
  return new Map([...args, ...internal]);
}
