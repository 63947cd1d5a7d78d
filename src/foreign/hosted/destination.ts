import { dumpJson } from '../../formats/json/index.ts';
import type { Destination, Target } from '../../plugin/connection.ts';
import type { Controller } from '../../plugin/controller.ts';
import { fromPlain } from '../../values/plain.ts';

export interface PythonDestination extends Destination {
  /** The keywords and variables that its options are made of, as JSON. */
  readonly given: string;
}

/** `names` are those of the variables that a Python connection reads. */
export function pythonDestination(
  { name, variables, ...target }: Target,
  { settings }: Controller,
  names: readonly string[],
): PythonDestination {
  const address = variables.text('ansible_ssh_host', 'ansible_host') ?? name;
  const user = variables.text('ansible_ssh_user', 'ansible_user') ?? target.user;
  const keywords = {
    remote_addr: address,
    remote_user: user,
    port: variables.integer('ansible_ssh_port', 'ansible_port') ?? target.port,
    password: variables.secret('ansible_ssh_pass', 'ansible_password') ?? target.password,
    private_key_file:
      variables.text('ansible_ssh_private_key_file', 'ansible_private_key_file') ?? settings.privateKeyFile,
    timeout: settings.timeout,
  };
  return { address, user, given: dumpJson([fromPlain(keywords), variables.values(names)]) };
}
