import { linesOf } from 'fettle/internal';
import { type ReadOnlyHost, sh } from 'fettle/plugin';
import type { Args } from './options.ts';

/** The exit code of `tar --diff` for differences alone. */
const DIFFERS_RC = 1;

/** --strip-components left nothing of a name. A complaint starts with tar's name, which may be any path. */
const EMPTY_NAME = /^[^:]*: : Warning: Cannot stat: /;

/** Remarks on the archive, which say nothing of the files. */
const REMARK = /^[^:]*: (Removing leading |Ignoring unknown extended header |A lone zero block |Record size = )/;

/** What the task itself sets, or only root could restore, is no reason to unpack again. */
function excusedEndings(args: Args, isRoot: boolean): string[] {
  const has = (flag: string) => args.extra_opts.includes(flag);
  const keepsOwners = isRoot && !has('--no-same-owner') && !has('-o');
  return [
    (!keepsOwners || args.owner !== undefined) && ': Uid differs',
    (!keepsOwners || args.group !== undefined) && ': Gid differs',
    (args.mode !== undefined || has('--no-same-permissions')) && ': Mode differs',
    (has('--touch') || has('-m')) && ': Mod time differs',
  ].filter((ending) => ending !== false);
}

/** Runs GNU tar's `--diff`. Whatever it says that is not known to be harmless counts as a difference. */
export async function findsDifference(host: ReadOnlyHost, compare: readonly string[], args: Args): Promise<boolean> {
  const { rc, stdout, stderr } = await host.probe(sh`cd -P ${args.dest} || exit 2; ${compare}`);
  const endings = excusedEndings(args, (await host.platform()).uid === 0);
  const isExcused = (line: string) => EMPTY_NAME.test(line) || endings.some((ending) => line.endsWith(ending));
  const said = [...linesOf(stdout), ...linesOf(stderr)].filter((line) => !REMARK.test(line));
  // A wrapper may add words of its own, or lose the exit code.
  if (rc === 0) return said.some((line) => / differs?$|: (Cannot|Not linked to) /.test(line) && !isExcused(line));
  return rc !== DIFFERS_RC || said.length === 0 || !said.every(isExcused);
}
