import type { Batch } from 'fettle/internal';
import { defineStrategy } from 'fettle/plugin';

/** Runs up to `width` hosts through the play, each at its own pace. */
async function runHosts(batch: Batch, width: number): Promise<void> {
  const waiting = batch.hosts.values();
  const lane = async () => {
    for (const host of waiting) {
      for (let turn = batch.nextFor(host); turn; turn = batch.nextFor(host)) await turn.run();
    }
  };
  await Promise.all(Array.from({ length: Math.min(width, batch.hosts.length) }, lane));
}

export default {
  free: defineStrategy({ run: (batch) => runHosts(batch, batch.hosts.length) }),
  /** A host starts only when another has finished the whole play. */
  host_pinned: defineStrategy({ run: (batch) => runHosts(batch, batch.forks) }),
};
