import { carryOut, type Parsed, type ProgramPlan } from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, type Reply, sh, type TaskContext } from 'fettle/plugin';
import { aptCommand, whenUnlocked } from './run.ts';

export const cacheRetryOptions = {
  update_cache_retries: { type: 'int', default: 5, doc: 'How often to try fetching the package lists.' },
  update_cache_retry_max_delay: { type: 'int', default: 12, doc: 'The longest wait between those tries, in seconds.' },
} as const;

/** When the package lists last changed, in seconds since 1970. */
export async function readCacheTime(host: ReadOnlyHost): Promise<number> {
  return Number(
    await host.query(sh`for file in /var/lib/apt/periodic/update-success-stamp /var/lib/apt/lists; do
      if [ -e $file ]; then exec stat -c %Y $file; fi
    done`),
  );
}

/** On a new image, Ansible fetches the lists to install its own library. Playbooks have come to rely on that. */
export async function isBare(
  args: { auto_install_module_deps: boolean; update_cache?: boolean },
  host: ReadOnlyHost,
): Promise<boolean> {
  if (!args.auto_install_module_deps || args.update_cache !== undefined) return false;
  const { rc } = await host.probe(sh`set -- /var/lib/apt/lists/*_Packages*
    [ -e "$1" ] || [ "$(dpkg-query -W -f '\${Status}' python3-apt)" = 'install ok installed' ]`);
  return rc !== 0;
}

type UpdateArgs = Parsed<typeof cacheRetryOptions> & { lock_timeout?: number };

const UPDATE_SETTINGS = [
  // By default apt-get only warns of a source that it cannot reach, and before version 2.2 it always does.
  'APT::Update::Error-Mode=any',
  // apt-get would rebuild its index of the lists each time, which takes most of an update. apt-cache does so if one changed.
  'pkgCacheFile::Generate=false',
  'APT::Update::Post-Invoke-Success::=apt-cache policy dpkg >/dev/null',
];

/** Whether the lists were fetched, which check mode does not do. */
export async function updateCache(args: UpdateArgs, context: TaskContext): Promise<boolean> {
  const argv = ['apt-get', '-q', ...UPDATE_SETTINGS.flatMap((setting) => ['-o', setting]), 'update'];
  const plan: ProgramPlan<{ reply?: Reply }> = {
    command: await aptCommand(argv, context.host),
    judge: (reply) => ({ reply }),
    dryRun: { outcome: {} },
    isUpkeep: true,
  };
  for (let attempt = 1; ; attempt++) {
    const { reply } = await whenUnlocked(args.lock_timeout ?? 60, context, () => carryOut(plan, context));
    if (!reply) return false;
    const cause = reply.stderr.trim();
    if (reply.rc === 0 && !/^W: (Failed to fetch|Some index files failed)/m.test(cause)) return true;
    if (/^E: (Could not (get|open) lock|Unable to lock)/m.test(cause)) {
      throw new ModuleFailure(`Failed to lock apt for exclusive operation: ${cause}`);
    }
    if (attempt >= args.update_cache_retries) {
      throw new ModuleFailure(`Failed to update apt cache after ${attempt} retries: ${cause}`);
    }
    context.warn(`Fetching the package lists failed, and is tried again: ${cause}`);
    const seconds = Math.min(2 ** (attempt - 1), args.update_cache_retry_max_delay) + Math.random();
    await context.wait(seconds);
  }
}
