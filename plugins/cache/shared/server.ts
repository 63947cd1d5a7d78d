import { FettleError, messageOf } from 'fettle/plugin';

export const DEFAULT_PREFIX = 'ansible_facts';

/** Awaits a request, and says which server it was if it fails. */
export type Ask = <T>(request: Promise<T>) => Promise<T>;

/** Neither client gives up by itself: Redis's waits on a silent server, and memjs on one that has hung up. */
export function askerOf(server: string, seconds: number): Ask {
  let lastAnswer = 0;
  return async (request) => {
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise<never>((_, reject) => {
      // A request may wait its turn behind many others, and an answer may be waiting behind this timer.
      const check = () =>
        Date.now() - lastAnswer < seconds * 1000
          ? timer?.refresh()
          : reject(new Error(`no answer within ${seconds} seconds`));
      if (seconds > 0) timer = setTimeout(() => setImmediate(check), seconds * 1000);
    });
    try {
      const answer = await Promise.race([request, silence]);
      lastAnswer = Date.now();
      return answer;
    } catch (error) {
      throw new FettleError({
        code: 'cache-unavailable',
        summary: `the fact cache (${server}) failed: ${messageOf(error) || 'it cannot be reached'}`,
        hint: 'check that it is running, and check fact_caching_connection',
      });
    } finally {
      clearTimeout(timer);
      timer = undefined;
    }
  };
}
