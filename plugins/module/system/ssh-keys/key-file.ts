import { failWith, labelNew, operand, orDefaultLabel, parentOf } from 'fettle/internal';
import {
  type HostFile,
  joinScripts,
  ModuleFailure,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type Script,
  sh,
} from 'fettle/plugin';
import { passwdEntry } from '../../shared/account-entries.ts';
import { type Account, parseAccount } from '../accounts/database.ts';

// Root edits this file in a folder that its user controls. So a link there is followed only to something that the
// link's owner owns too: otherwise a user could have root read, or hand over, any file on the host.

export interface KeyFile {
  /** Missing in check mode, when an earlier task would have created it. */
  readonly account?: Account;
  readonly file: HostFile;
}

const keyFileIn = (home: string) => `${home.replace(/\/+$/, '')}/.ssh/authorized_keys`;

/** Most homes are where one expects, so the file there is read in the same round trip as the account. */
export async function readKeyFile(
  host: ReadOnlyHost,
  user: string,
  path: string | undefined,
): Promise<KeyFile | undefined> {
  const read = (at: string) => readFile(host, at, { content: true, follow: true });
  const guess = path ?? keyFileIn(user === 'root' ? '/root' : `/home/${user}`);
  const [entry, guessed] = await Promise.all([
    host.system().then(() => host.query(sh`${passwdEntry} ${user} || :`)),
    read(guess).catch(() => undefined),
  ]);
  const account = parseAccount(entry, user);
  const wanted = path ?? (account && keyFileIn(account.home));
  if (wanted === undefined) return undefined;
  const file = guessed && wanted === guess ? guessed : await read(wanted);
  const { link, status } = file;
  if (link && link.status.uid !== 0 && link.status.uid !== status?.uid) {
    throw new ModuleFailure(`${wanted} is a link to ${link.target}, which does not belong to the owner of the link`);
  }
  return { account, file };
}

function prepareFolder({ path, platform }: HostFile, { uid, gid }: Account, manage: boolean): Script {
  const folder = operand(parentOf(path));
  // shellcheck disable=SC2012 It reads a number, and no name.
  const check = sh`if [ -h ${folder} ]; then
  owner() { ls -ldn "$@" ${folder} | { read -r _ _ id _; echo "$id"; }; }
  case $(owner) in 0 | "$(owner -L)") ;; *)
    ${failWith(`${folder} is a link to a folder that does not belong to the owner of the link`)}
  esac
fi`;
  if (!manage) return sh`${check}; umask 022; mkdir -p ${folder}`;
  // A folder that stayed without its label would be taken for a finished one at the next run.
  const labels = labelNew(platform, [folder], orDefaultLabel()).map(
    (label) => sh`{ ${label} || { rmdir ${folder}; exit 1; }; }`,
  );
  return sh`${check}
[ -d ${folder} ] || { ${joinScripts([sh`mkdir -m 700 ${folder}`, ...labels], ' && ')}; } || exit
cd ${folder} && chown ${`${uid}:${gid}`} . && chmod 700 .`;
}

export function planKeyFile(
  { account, file }: KeyFile,
  text: string,
  { follow, manage_dir }: { follow: boolean; manage_dir: boolean },
) {
  const target =
    file.link && !follow ? { ...file, realPath: file.path, status: file.link.status, content: undefined } : file;
  const owners = account && { owner: String(account.uid), group: String(account.gid) };
  // The checksum of a link that is being replaced would never match.
  const plan = planWrite(target, text, { ...owners, mode: '0600', overwrite: target !== file, labelFrom: 'real-path' });
  return account ? { ...plan, steps: [prepareFolder(file, account, manage_dir), ...plan.steps] } : plan;
}
