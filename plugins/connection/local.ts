import { userInfo } from 'node:os';
import { defineConnection } from 'fettle/plugin';
import { commandLineConnection } from './command-line.ts';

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

  connect: async ({ cwd }, { controller }) => commandLineConnection([], controller, { cwd }),
});
