import type { Command, ReadOnlyHost, Reply, TaskContext } from 'fettle/plugin';

/** English messages, since they are parsed; UTF-8, since packages such as PostgreSQL keep the locale they meet. */
const APT_ENV = {
  DEBIAN_FRONTEND: 'noninteractive',
  DEBIAN_PRIORITY: 'critical',
  LANG: 'C.UTF-8',
  LANGUAGE: 'C',
  LC_ALL: 'C.UTF-8',
};

const LOCKED = /^E: Could not get lock |^dpkg: error: .* locked by /m;

export async function aptCommand(argv: readonly string[], host: ReadOnlyHost): Promise<Command> {
  // dpkg refuses to run without these, which apt-get adds by itself.
  const PATH = `${(await host.platform()).env.get('PATH') ?? '/usr/bin:/bin'}:/usr/sbin:/sbin`;
  return { argv, env: { ...APT_ENV, PATH }, live: true };
}

/** apt-get can itself wait for only one of its three locks, and only since version 1.9. */
export async function whenUnlocked<Outcome extends { reply?: Reply }>(
  seconds: number,
  context: TaskContext,
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const outcome = await run();
    const { reply } = outcome;
    if (!reply?.rc || !LOCKED.test(reply.stderr) || Date.now() >= deadline) return outcome;
    await context.wait(1);
  }
}
