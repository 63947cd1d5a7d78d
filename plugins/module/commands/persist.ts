import { FettleError, type TaskContext } from 'fettle/plugin';

export interface Patience {
  /** All in seconds. */
  readonly timeout: number;
  readonly attemptTimeout: number;
  readonly pause: number;
}

interface Reachable<Host> {
  until(signal: AbortSignal): Host;
  disconnect(): Promise<void>;
}

export const secondsSince = (start: number): number => Math.floor((Date.now() - start) / 1000);

/** Tries until it succeeds, on a new connection after each failure. When time is up, gives the last failure. */
export async function persist<Host extends Reachable<Host>>(
  context: TaskContext,
  host: Host,
  patience: Patience,
  attempt: (host: Host) => Promise<unknown>,
): Promise<FettleError | undefined> {
  const deadline = Date.now() + patience.timeout * 1000;
  for (;;) {
    const failure = await within(patience.attemptTimeout, host, attempt);
    if (!failure) return undefined;
    context.controller.log(3, `still waiting: ${failure.message}`, context.hostName);
    await host.disconnect();
    await context.wait(Math.min(patience.pause, (deadline - Date.now()) / 1000));
    if (Date.now() >= deadline) return failure;
  }
}

async function within<Host extends Reachable<Host>>(
  seconds: number,
  host: Host,
  attempt: (host: Host) => Promise<unknown>,
) {
  const limit = new AbortController();
  const timedOut = new FettleError({ code: 'timed-out', summary: `no answer within ${seconds} seconds` });
  const timer = setTimeout(() => limit.abort(timedOut), seconds * 1000);
  try {
    await attempt(host.until(limit.signal));
    return undefined;
  } catch (error) {
    // A wrong password stays wrong, and repeating it could lock the account.
    if (error instanceof FettleError && error.code !== 'become-password-wrong') return error;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
