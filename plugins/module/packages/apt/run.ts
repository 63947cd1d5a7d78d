import type { Forecast, Reply, TaskContext } from 'fettle/plugin';

/** English messages, since they are parsed; UTF-8, since packages such as PostgreSQL keep the locale they meet. */
const APT_ENV = {
  DEBIAN_FRONTEND: 'noninteractive',
  DEBIAN_PRIORITY: 'critical',
  LANG: 'C.UTF-8',
  LANGUAGE: 'C',
  LC_ALL: 'C.UTF-8',
};

const LOCKED = /^E: Could not get lock |^dpkg: error: .* locked by /m;

/** apt-get can itself wait for only one of its three locks, and only since version 1.9. */
export async function runWhenUnlocked(
  argv: readonly string[],
  seconds: number,
  context: TaskContext,
  forecast?: Forecast,
) {
  const { host } = context;
  const deadline = Date.now() + seconds * 1000;
  // dpkg refuses to run without these, which apt-get adds by itself.
  const PATH = `${(await host.platform()).env.get('PATH') ?? '/usr/bin:/bin'}:/usr/sbin:/sbin`;
  for (;;) {
    const reply: Reply = await host.run({ argv, env: { ...APT_ENV, PATH }, live: true }, forecast);
    if (reply.rc === 0 || !LOCKED.test(reply.stderr) || Date.now() >= deadline) return reply;
    await context.wait(1);
  }
}
