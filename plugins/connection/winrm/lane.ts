/** Windows drops an idle connection after two minutes. A request that met that could not be sent again. */
export const LONGEST_IDLE_MS = 30_000;

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** A way to the service, logged in, that carries one envelope at a time. It never sends one a second time. */
export interface Lane {
  /** `seconds` is how long the server may stay silent. Throws Unreachable. */
  exchange(envelope: string, seconds: number): Promise<Answer>;
  /** Also fails an exchange that is under way. */
  close(): void;
}

/** A WinRM service, and one way to log in to it. */
export interface Service {
  readonly url: string;
  /** How many seconds the server may take over an operation. */
  readonly operationTimeout: number;
  /** How many seconds fettle waits for its answer. */
  readonly readTimeout: number;
  openLane(): Lane;
  close?(): void;
}
