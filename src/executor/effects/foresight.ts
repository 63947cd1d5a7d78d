import { getOrAdd } from '../../helpers/memoize.ts';
import { ReadCache } from '../../session/read-cache.ts';
import type { Hook } from './gate.ts';

/** In tasks and items. */
const WIDEST_WINDOW = 256;
const FIRST_WINDOW = 64;
const STEP = 4;

/** What has been read for one host's coming tasks, and how far it pays to look. */
export class HostForesight {
  readonly cache = new ReadCache(() => {
    this.#window = Math.floor(this.#window / STEP ** 2);
    this.mayWiden = false;
  });
  /** The run's count of effects, as of which the cache holds. */
  seen = 0;
  hasEffect = false;
  /** Since its last read, nothing was changed or wasted. */
  mayWiden = false;
  #window = FIRST_WINDOW;
  #isClosed = false;

  /** It narrows when guesses are wasted, as on a first run, and widens when they are not. */
  nextWindow(): number {
    if (this.mayWiden) this.#window = Math.min(Math.max(this.#window * STEP, 1), WIDEST_WINDOW);
    this.mayWiden = true;
    return this.#isClosed ? 0 : this.#window;
  }

  close(): void {
    this.#isClosed = true;
  }
}

/**
 * Voids what was read ahead. A host's own effect does so at once. Any other does so before the host's next task, since
 * hosts share disks and clusters; within one task, hosts are in no order anyway.
 */
export class Foresight {
  readonly #hosts = new Map<string, HostForesight>();
  #effects = 0;

  readonly hook: Hook = ({ kind }, { host }) => {
    if (kind === 'notice') return undefined;
    const own = host === undefined ? undefined : this.#hosts.get(host);
    this.#count(own);
    own?.cache.clear();
    if (own) own.hasEffect = true;
    if (own && kind === 'steps') own.mayWiden = false;
    return undefined;
  };

  beginTask(host: string): HostForesight {
    const own = getOrAdd(this.#hosts, host, () => new HostForesight());
    if (own.seen !== this.#effects) own.cache.clear();
    own.seen = this.#effects;
    own.hasEffect = false;
    return own;
  }

  /** An effect lasts until its task ends, and other hosts may have read meanwhile. */
  endTask(own: HostForesight): void {
    if (own.hasEffect) this.#count(own);
  }

  #count(own: HostForesight | undefined): void {
    if (own?.seen === this.#effects) own.seen++;
    this.#effects++;
  }
}
