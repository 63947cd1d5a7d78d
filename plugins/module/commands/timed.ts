import { clockOf, microsecondsNow } from 'fettle/internal';
import { PyDateTime, PyTimeDelta, type TaskContext } from 'fettle/plugin';

/** Gives `start` and `end` by the host's clock. If that is not known yet, it is read in the command's round trip. */
export async function timed<T>(context: TaskContext, run: () => Promise<T>) {
  const { host } = context;
  const sharesClock = (await context.connectionDetails()).connection === 'local' && !host.environment.has('TZ');
  const clock = sharesClock ? undefined : await clockOf(host);
  await host.awaitTurn();
  const sent = microsecondsNow();
  const [reading, outcome] = await Promise.all([clock?.read(host), run()]);
  const end = microsecondsNow();
  // The first command may have waited for the login, which is not part of its time.
  const start = Math.max(sent, reading?.readAt ?? 0);
  const ahead = reading?.ahead;
  const shown = (time: number) => PyDateTime.fromEpoch(time / 1e6 + (ahead ?? 0), { utc: ahead !== undefined }).str();
  return { outcome, start: shown(start), end: shown(end), delta: new PyTimeDelta(BigInt(end - start)).str() };
}
