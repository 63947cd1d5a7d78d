import type { Dict } from '../values/value.ts';
import type { Controller } from './controller.ts';

/** Facts that outlive a run, by host name. A write is durable once its promise has resolved. */
export interface FactCache {
  /** The facts of those of the hosts that have any that are not expired. */
  get(hosts: readonly string[]): Promise<Map<string, Dict>>;
  /** Replaces the host's facts. Writes for one host take effect in the order of the calls. */
  set(host: string, facts: Dict): Promise<void>;
  delete(hosts: readonly string[]): Promise<void>;
  /** Waits for unfinished writes. */
  close(): Promise<void>;
}

export interface CachePlugin {
  /** One sentence, for fettle-doc. */
  readonly doc?: string;
  open(controller: Controller): FactCache | Promise<FactCache>;
}

/** Makes a value for the setting `fact_caching`. */
export const defineCache = (plugin: CachePlugin): CachePlugin => plugin;
