import { PyDateTime, PyTimeDelta, type ReadOnlyHost, sh, type TaskContext } from 'fettle/plugin';

/** `date` gives whole seconds, and its answer takes time to arrive, so a smaller difference between clocks is not seen. */
const SAME_CLOCK_SECONDS = 5;

const microsecondsNow = () => Math.round((performance.timeOrigin + performance.now()) * 1000);

interface Clock {
  /** How many seconds the host's wall clock is ahead of UTC on the controller. */
  readonly ahead?: number;
  /** When the host answered, in microseconds. */
  readonly readAt: number;
}

async function readClock(host: ReadOnlyHost): Promise<Clock> {
  // The command reports a failure to log in. If this failed too, `once` would try the same password again.
  const reply = await host.probe(sh`exec date '+%s %z'`).catch(() => undefined);
  const readAt = microsecondsNow();
  const [, epoch, sign, hours, minutes] = /^(\d{1,11}) ([+-])(\d\d)(\d\d)$/m.exec(String(reply?.stdout)) ?? [];
  if (!epoch) return { readAt };
  const zone = (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  const drift = Number(epoch) - Math.floor(readAt / 1e6);
  return { readAt, ahead: zone + (Math.abs(drift) > SAME_CLOCK_SECONDS ? drift : 0) };
}

/** Gives `start` and `end` by the host's clock, which is read once, in the round trip of its first command. */
export async function timed<T>(context: TaskContext, run: () => Promise<T>) {
  const { host } = context;
  const isLocal = (await context.endpoint()).connection === 'local';
  const sent = microsecondsNow();
  const reading = host.environment.has('TZ') ? readClock(host) : isLocal ? undefined : host.once(readClock);
  const [clock, outcome] = await Promise.all([reading, run()]);
  const end = microsecondsNow();
  // The first command may have waited for the login, which is not part of its time.
  const start = Math.max(sent, clock?.readAt ?? 0);
  const ahead = clock?.ahead;
  const shown = (time: number) => PyDateTime.fromEpoch(time / 1e6 + (ahead ?? 0), { utc: ahead !== undefined }).str();
  return { outcome, start: shown(start), end: shown(end), delta: new PyTimeDelta(BigInt(end - start)).str() };
}
