import { type ProcessOptions, shellRunning } from 'fettle/internal';
import { type Connection, type Controller, processChannel } from 'fettle/plugin';

/** A connection that is only a command line: `prefix`, followed by the command to run on the host. */
export function commandLineConnection(
  prefix: string[],
  { settings }: Controller,
  options?: ProcessOptions,
): Connection {
  const { cwd, env } = settings.config;
  return {
    maxChannels: 256,
    open: (command, { terminal }) =>
      processChannel([...prefix, ...shellRunning(command, { terminal })], {
        cwd: options?.cwd ?? cwd,
        env: { ...env, ...options?.env },
      }),
    async close() {},
  };
}

/** A plugin's own setting, from the environment or ansible.cfg. */
export function ownSetting({ settings }: Controller, env: string[], ini: string[] = []): string | undefined {
  return settings.config.read({ type: 'str', env, ini });
}

/** `flag value` if there is a value. */
export const option = (flag: string, value: string | undefined): string[] => (value ? [flag, value] : []);
