import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Expands `$NAME`, `${NAME}`, `~` and `~user` on the controller. What is unknown stays as it is written. */
export function expandPath(path: string, env: Environment): string {
  return path
    .replace(/\$(?:(\w+)|\{([^}]*)\})/g, (match, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? match)
    .replace(/^~([^/]*)/, (match, user: string) => (user ? homeOf(user) : (env.HOME ?? homedir())) ?? match);
}

function homeOf(user: string): string | undefined {
  const accounts = readFileSync('/etc/passwd', 'utf8').split('\n');
  return accounts.find((line) => line.startsWith(`${user}:`))?.split(':')[5];
}
