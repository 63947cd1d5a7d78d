/** For waits on something that must happen. A busy machine only takes longer to get there. */
export const PATIENCE_MS = 45_000;

/**
 * For a test of a time limit within which something must first have started. It is run with one second, and again
 * with twice as many for as long as it fails, since on a busy machine no limit is sure to be long enough.
 */
export async function withEnoughSeconds(attempt) {
  for (const seconds of [1, 2, 4, 8]) {
    try {
      return await attempt(seconds);
    } catch {
      // The last attempt reports the failure.
    }
  }
  return attempt(16);
}
