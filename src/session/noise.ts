const NOISE_KEPT = 2048;

/** Keeps the end of what a host says outside any reply, to explain a failure. */
export function keepEnd(kept: string, chunk: Buffer): string {
  return (kept + chunk.subarray(-NOISE_KEPT).toString()).slice(-NOISE_KEPT);
}
