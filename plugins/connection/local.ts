import { userInfo } from 'node:os';
import { defineConnection, processChannel } from 'fettle/plugin';

let user: string | undefined;

function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers are often run under an id that has no account.
    return String(process.getuid?.());
  }
}

export default defineConnection({
  doc: 'Runs tasks on the controller, as the user who runs fettle.',

  destination({ cwd }) {
    user ??= currentUser();
    return { address: 'localhost', user, cwd };
  },

  async connect({ cwd }, { controller }) {
    const { config } = controller.settings;
    const options = { cwd: cwd ?? config.cwd, env: config.env };
    return {
      maxChannels: 256,
      open: (command, { terminal }) =>
        processChannel(terminal ? onTerminal(command) : ['/bin/sh', '-c', command], options),
      async close() {},
    };
  },
});

/** Node cannot make a terminal, but script(1) can. It has $SHELL read the command. */
function onTerminal(command: string): string[] {
  if (process.platform !== 'linux') return ['script', '-q', '/dev/null', '/bin/sh', '-c', command];
  return ['env', 'SHELL=/bin/sh', 'script', '-qec', command, '/dev/null'];
}
