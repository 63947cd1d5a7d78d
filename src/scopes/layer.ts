import type { Dict } from '../values/value.ts';

/** Variables from one place. Layers are shared between hosts and tasks, and are searched rather than merged. */
export interface Layer {
  readonly values: Dict;
  /** Its level of precedence in words, such as "role defaults". Files and lines come from `positionsOf(values)`. */
  readonly origin: string;
  /** What takes its place for each host, among a task's parameters. */
  readonly byHost?: ReadonlyMap<string, Layer>;
}
