// The records of a journal, in every version of its format. Whatever was written in one must be understood for good.
import type { Json } from '../../values/plain.ts';

export const FORMAT = { format: 'fettle journal', version: 2 } as const;

/** What decides a run's hosts, tasks and variables. */
export interface Inputs {
  readonly playbooks: readonly string[];
  /** The inventory's files and folders, from the playbook's folder. Format 1 lacks them. */
  readonly inventory?: readonly string[];
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
  readonly startAtTask?: string;
  /** The hosts that a limit or a slice left. */
  readonly limit?: readonly string[];
  /** Each name, with the digest of its value. */
  readonly extraVars: readonly (readonly [string, string])[];
  /** Tells which key the digests were made with. */
  readonly key: string;
}

/** A task as it was written. */
export interface TaskPrint {
  /** Its name, or else its module's. */
  readonly title: string;
  /** From the playbook's folder. */
  readonly file?: string;
  /** Digests of what the task says, and of what it takes from its blocks, role and play. */
  readonly own: string;
  readonly inherited: string;
  /** For what a repeated block does in each round: `open`, `catch` or `judge`. */
  readonly step?: string;
  readonly key: string;
}

/** The parts of a `TaskOutcome` that the rest of the run depends on. Those that are empty or false are left out. */
export interface StoredOutcome {
  /** Which of `changed`, `failed`, `skipped` and `unreachable` were true. */
  readonly flags: readonly string[];
  readonly result?: Json;
  /** The variable that got the result. */
  readonly register?: string;
  readonly registered?: readonly (readonly [string, Json?])[];
  readonly ignored?: true;
  readonly excused?: true;
  readonly noLog?: true;
  readonly assignments?: readonly { values: Json; level: string; delegate?: string }[];
  readonly updates?: readonly { values?: Json }[];
  readonly inclusions?: readonly { args: Json; variables: Json; index?: number }[];
  readonly notify?: readonly string[];
  /** It changed nothing, but notified for an earlier turn that did. */
  readonly notifiesAnyway?: true;
}

/** One turn of a host. With neither `outcome` nor `again`, the host stood by, as under `run_once`. */
export interface Entry {
  /** The number of a `task` record. Without one, another host's failure failed this host. */
  readonly task?: number;
  readonly outcome?: StoredOutcome;
  /** It only read the project's files, and is to read them again. */
  readonly again?: true;
  /** The host had failed for good by the end of the turn, or was unreachable. */
  readonly lost?: true;
  /** A block's `until` was still false after this many attempts. Format 1 says only that it was. */
  readonly unmet?: number | true;
}

export const didWork = ({ outcome, again }: Entry): boolean => outcome !== undefined || again === true;

/** An item of a loop, by its position and by the digest of its value. A task without a loop has one, keyed `''`. */
export interface ItemKey {
  readonly index: number;
  readonly key: string;
}

/** What a task may have done by the time it was cut short: taken `steps` that it can check, or started a `command`. */
export type Exposure = 'steps' | 'command';

interface OfHost {
  /** The number of a `play` record. */
  readonly play: number;
  readonly host: string;
}

export type JournalRecord =
  /** A run begins, or is resumed. */
  | { readonly type: 'start'; readonly inputs: Inputs }
  | { readonly type: 'play'; readonly id: string; readonly title: string }
  /** `isNarrowed` when a resume left hosts out. */
  | { readonly type: 'hosts'; readonly play: number; readonly hosts: readonly string[]; readonly isNarrowed?: true }
  | { readonly type: 'through'; readonly play: number; readonly hosts: readonly string[] }
  | { readonly type: 'answer'; readonly play: number; readonly name: string; readonly value: Json }
  /** The digests of all the tasks that a file had when a run first came to it. */
  | { readonly type: 'file'; readonly file: string; readonly tasks: readonly string[] }
  | ({ readonly type: 'task' } & TaskPrint)
  /** `ends` is the task under whose number the host's `begin` and `item` records stand. */
  | ({ readonly type: 'turn'; readonly ends?: number } & OfHost & Entry)
  /** Fits a host's turns to a playbook that has been mended. */
  | ({ readonly type: 'amend'; readonly at: number; readonly removes: number; readonly entry?: Entry } & OfHost)
  /** The user took the host back to before this turn. */
  | ({ readonly type: 'rewind'; readonly at: number } & OfHost)
  | ({ readonly type: 'begin'; readonly task: number; readonly exposure: Exposure } & OfHost & ItemKey)
  /** Without an outcome, the item failed. */
  | ({ readonly type: 'item'; readonly task: number } & OfHost & ItemKey & ItemEnding)
  /** What must be masked in the values that it holds. */
  | { readonly type: 'secrets'; readonly words: readonly string[]; readonly files: readonly string[] };

export interface ItemEnding {
  readonly outcome?: StoredOutcome;
  /** It ended its loop, by `break_when`. */
  readonly stops?: true;
  /** It changed the host, though it failed. */
  readonly hasChanged?: true;
}
