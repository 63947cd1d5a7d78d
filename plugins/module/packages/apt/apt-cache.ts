import { needing } from 'fettle/internal';
import { joinScripts, type Reply, type Script, StepFailed, sh, type TaskContext } from 'fettle/plugin';

const OUTDATED_RC = 75;

// shellcheck disable=SC3013 Every shell has -nt, and POSIX has since 2024.
const REQUIRE_CURRENT_INDEX = sh`${needing('apt-cache')}
index=/var/cache/apt/pkgcache.bin
[ -e $index ] || exit ${OUTDATED_RC}
for source in /var/lib/dpkg/status /var/lib/apt/lists /etc/apt/sources.list* /etc/apt/sources.list.d/*; do
  ! [ "$source" -nt $index ] || exit ${OUTDATED_RC}
done`;

/** Runs a script that calls apt-cache. That only reads, unless it must first write its index again, which is slow too. */
export async function probeAptCache(script: Script, context: TaskContext): Promise<Reply> {
  const reply = await context.host.probe(joinScripts([REQUIRE_CURRENT_INDEX, script]));
  if (reply.rc !== OUTDATED_RC) return reply;
  context.inTurnOnly();
  return context.host.probe(script);
}

export async function queryAptCache(script: Script, context: TaskContext): Promise<string> {
  const reply = await probeAptCache(script, context);
  if (reply.rc !== 0) throw new StepFailed(script, reply);
  return reply.stdout;
}
