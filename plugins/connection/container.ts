import { type Connection, type Controller, Script, sh } from 'fettle/plugin';
import { commandLineConnection } from './command-line.ts';

// A container's variables travel in its client's environment, which keeps them out of an argv. They go under other
// names, since PATH, HOME or HTTP_PROXY would steer the client itself, and the container's shell gives them back theirs.

type Variables = Readonly<Record<string, string>>;

/** bash ends at an attempt to set one of these. */
const READ_ONLY = ['BASHOPTS', 'EUID', 'PPID', 'SHELLOPTS', 'UID'];

const shellCanSet = (name: string) => /^[A-Za-z_]\w*$/.test(name) && !READ_ONLY.includes(name);
const inTransit = (name: string) => (shellCanSet(name) ? `FETTLE_ENV_${name}` : name);

export const passVariables = (variables: Variables = {}): string[] =>
  Object.keys(variables).flatMap((name) => ['-e', inTransit(name)]);

/** A channel's command needs a process group of its own, and crun leaves it in that of the engine. */
const inOwnGroup = (command: string) => sh`
  read -r status </proc/$$/stat
  group=\${status##*) }; group=\${group#* * }
  if [ "\${group%% *}" != $$ ] && command -v setsid >/dev/null; then exec setsid /bin/sh -c ${command}; fi
  ${new Script(command)}`;

/** `prefix` is a client's `exec`, with the flags from `passVariables`. */
export function containerConnection(prefix: string[], controller: Controller, variables: Variables = {}): Connection {
  const env = Object.fromEntries(Object.entries(variables).map(([name, value]) => [inTransit(name), value]));
  const restore = Object.keys(variables)
    .filter((name) => inTransit(name) !== name)
    .map((name) => `export ${name}="$${inTransit(name)}"; unset ${inTransit(name)}; `)
    .join('');
  const connection = commandLineConnection(prefix, controller, { env });
  return { ...connection, open: (command, options) => connection.open(restore + inOwnGroup(command).text, options) };
}
