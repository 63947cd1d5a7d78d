/** Undefined when `work` throws anything at all: for a file that may not be there, and the like. */
export function unlessItFails<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
