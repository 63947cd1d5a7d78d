import { homedir } from 'node:os';
import { homeOf } from './accounts.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Expands `$NAME`, `${NAME}`, `~` and `~user` on the controller. What is unknown stays as it is written. */
export function expandPath(path: string, env: Environment): string {
  return expandUser(expandEnvironment(path, env), env);
}

export function expandEnvironment(text: string, env: Environment): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (match, bare?: string, braced = '') => {
    const value = env[bare ?? braced];
    return typeof value === 'string' ? value : match;
  });
}

export function expandUser(path: string, env: Environment): string {
  return path.replace(/^~([^/]*)/, (match, user: string) => (user ? homeOf(user) : (env.HOME ?? homedir())) ?? match);
}
