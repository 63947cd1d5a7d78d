import { isPlainUserName } from '../../machine/accounts.ts';
import { expandEnvironment } from '../../machine/expand-path.ts';
import type { ReadOnlyHost } from '../../session/host.ts';
import { sh } from '../../session/script.ts';

const HOME = /^~([^/]*)/;

/** Python's expandvars: a name that is not set stays as written. */
export function expandVariables(text: string, env: ReadonlyMap<string, string>): string {
  return text.includes('$') ? expandEnvironment(text, Object.fromEntries(env)) : text;
}

/** Expands `$NAME`, `~` and `~user` as they are on the host. Only `~user` costs a round trip. */
export async function expandPath(host: ReadOnlyHost, path: string): Promise<string> {
  if (!/^~|\$/.test(path)) return path;
  const { env } = await host.platform();
  const expanded = expandVariables(path, env);
  const [tilde, user] = HOME.exec(expanded) ?? [];
  if (tilde === undefined) return expanded;
  const home = user ? await homeOf(host, user) : (env.get('HOME') ?? (await ownHome(host)));
  return home === undefined ? expanded : home.replace(/\/+$/, '') + expanded.slice(tilde.length) || '/';
}

/** The shell looks the user up without a fork. The answer is not kept, since a play may create or move the account. */
async function homeOf(host: ReadOnlyHost, user: string): Promise<string | undefined> {
  if (!isPlainUserName(user)) return undefined;
  const home = await host.query(sh`eval ${`printf %s ~${user}`}`);
  return home.startsWith('~') ? undefined : home;
}

async function ownHome(host: ReadOnlyHost): Promise<string | undefined> {
  return homeOf(host, (await host.query(sh`id -un`)).trim());
}
