import type { Needs, Plain, Platform, Survey } from 'fettle/internal';

/** By name, without the `ansible_` prefix. */
export type Facts = Record<string, Plain | undefined>;

export interface Request {
  readonly factPath: string;
  readonly timeout: number;
  /** The Pythons to look for, best first. */
  readonly interpreters: readonly string[];
}

export interface Scene {
  readonly platform: Platform;
  /** What earlier collectors found. */
  readonly known: Readonly<Facts>;
  warn(message: string): void;
}

/** One group of facts: what to ask the host, and how to read the answer on the controller. */
export interface Collector {
  readonly needs: Needs | ((request: Request) => Needs);
  parse(survey: Survey, scene: Scene): Facts;
}
