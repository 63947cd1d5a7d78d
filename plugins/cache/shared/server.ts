import { FettleError, messageOf } from 'fettle/plugin';

export const DEFAULT_PREFIX = 'ansible_facts';

/** Awaits a request, and says which server it was if it fails. */
export async function fromServer<T>(server: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    throw new FettleError({
      code: 'cache-unavailable',
      summary: `the fact cache (${server}) failed: ${messageOf(error) || 'it cannot be reached'}`,
      hint: 'check that it is running, and check fact_caching_connection',
    });
  }
}
