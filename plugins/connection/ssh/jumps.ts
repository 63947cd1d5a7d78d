import { shellSplit } from 'fettle/internal';
import type { SshConfig } from './config.ts';
import { NeedsOpenSsh } from './errors.ts';
import { directive, parseArguments, type SshArguments } from './syntax.ts';

/** The ssh that would be run to reach a jump host. */
export interface Jump extends Omit<SshArguments, 'operands'> {
  readonly destination: string;
}

const JUMP = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[([^\]]+)\]|([^:]+))(?::(\d+))?$/;
const NEEDS_A_SHELL = /[$`;&|<>()*?{}]/;

/** The last jump host before this one, if there is one. Of the host's own arguments only -F applies to it. */
export function jumpOf(config: SshConfig): Jump | undefined {
  const command = config.proxy('proxycommand');
  if (command) return jumpInCommand(command, config);
  const list = config.proxy('proxyjump');
  if (!list) return undefined;
  const hops = config.expand(list).split(',');
  const [, user, bracketed, plain, port] = JUMP.exec(hops.pop() ?? '') ?? [];
  const destination = bracketed ?? plain;
  if (!destination) throw new NeedsOpenSsh(`its ProxyJump is ${list}`);
  const given = Object.entries({ user, port, proxyjump: hops.join(',') });
  const directives = given.flatMap(([name, value]) => (value ? [directive(name, value)] : []));
  return { destination, directives, configFile: config.configFile };
}

/** `ProxyCommand ssh -W %h:%p bastion` is the older way to write ProxyJump, and can share a connection as well. */
function jumpInCommand(command: string, config: SshConfig): Jump | undefined {
  if (!/^(\/usr\/bin\/)?ssh\s/.test(command) || NEEDS_A_SHELL.test(command)) return undefined;
  try {
    const { forwardTo, operands, directives, configFile } = parseArguments(shellSplit(config.expand(command)).slice(1));
    const [destination, ...remoteCommand] = operands;
    const isToHost = [`${config.host}:${config.port}`, `[${config.host}]:${config.port}`].includes(forwardTo ?? '');
    return destination && isToHost && remoteCommand.length === 0 ? { destination, directives, configFile } : undefined;
  } catch {
    // It runs as the command that it is, and reports its own faults.
    return undefined;
  }
}
