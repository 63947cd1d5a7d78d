import { ownAccount } from 'fettle/internal';
import { defineConnection } from 'fettle/plugin';
import { commandLineConnection } from './command-line.ts';

let user: string | undefined;

export default defineConnection({
  doc: 'Runs tasks on the controller, as the user who runs fettle.',

  destination({ cwd }) {
    user ??= ownAccount()?.username ?? String(process.getuid?.());
    return { address: 'localhost', user, cwd };
  },

  connect: async ({ cwd }, { controller }) => commandLineConnection([], controller, { cwd }),
});
