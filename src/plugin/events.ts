import type { Diagnostic, Span } from '../diagnostics/diagnostic.ts';
import type { Dict, Value } from '../values/value.ts';
import type { NameTraits } from './traits.ts';

export interface PlayInfo {
  readonly id: string;
  readonly name: string;
  readonly strategy: string;
  readonly checkMode: boolean;
  readonly span?: Span;
}

export interface TaskInfo {
  readonly id: string;
  /** As shown in a banner: rendered, after the role's name, or else the action. */
  readonly name: string;
  /** As written in the task. */
  readonly action: string;
  /** What its result holds, if that is not news from the host. */
  readonly gives?: NameTraits['gives'];
  /** As written, not rendered. Absent under no_log. */
  readonly args?: Dict;
  readonly role?: string;
  readonly isHandler: boolean;
  readonly checkMode: boolean;
  readonly tags: readonly string[];
  readonly span?: Span;
}

export type Status = 'ok' | 'changed' | 'failed' | 'skipped' | 'unreachable';

/** One difference that a task made or would make. Dicts are compared as JSON. */
export interface Diff {
  readonly before?: string | Dict;
  readonly after?: string | Dict;
  readonly beforeHeader?: string;
  readonly afterHeader?: string;
  /** Text to show as it is, in place of a comparison: a tool's own report, or why there is no diff. */
  readonly prepared?: string;
}

/** How a task, or one item of its loop, ended on a host. */
export interface Outcome {
  readonly host: string;
  readonly task: TaskInfo;
  readonly status: Status;
  /** What `register` holds; under no_log, only a note that it was hidden. */
  readonly result: Dict;
  readonly delegatedTo?: string;
  /** Its `ansible_host`, when that is not its name and the task reached it. */
  readonly delegateAddress?: string;
  /** The cause of a failure, with its place in the source. */
  readonly error?: Diagnostic;
  /** The action's own choice: `always` shows the result without -v (debug), `never` hides it even with -v. */
  readonly show?: 'always' | 'never';
  /** Skipped because the module cannot predict itself in check mode. */
  readonly unpredictable?: boolean;
  /** Only in diff mode, and never under no_log. */
  readonly diffs?: readonly Diff[];
}

export interface HostStats {
  ok: number;
  changed: number;
  unreachable: number;
  failed: number;
  skipped: number;
  rescued: number;
  ignored: number;
}

export interface RunStats {
  readonly hosts: ReadonlyMap<string, Readonly<HostStats>>;
  /** From `set_stats`, by host; `_run` holds those of the whole run. */
  readonly custom: ReadonlyMap<string, Dict>;
}

interface EventFields {
  /** `name` is as it was given. */
  'playbook-start': { path: string; name: string; checkMode?: boolean };
  /** A `vars_prompt` is about to be asked, or to take its default. The default of a private one is left out. */
  prompt: {
    prompt: {
      name: string;
      prompt: string;
      private: boolean;
      confirm: boolean;
      encrypt: string | null;
      default: string | null;
    };
  };
  /** Once for each batch of a play. */
  'play-start': { play: PlayInfo; hosts: readonly string[] };
  'no-hosts-matched': object;
  'no-hosts-remaining': object;
  /** `hosts` are those about to run it: all of them in lockstep, and otherwise one at a time. */
  'task-start': { task: TaskInfo; hosts: readonly string[] };
  'host-start': { task: TaskInfo; host: string };
  'item-result': Outcome & { label: Value };
  /** For a loop it follows the items' results, and `looped` is set. */
  result: Outcome & { ignored: boolean; looped: boolean };
  retry: Pick<Outcome, 'task' | 'host' | 'delegatedTo' | 'delegateAddress' | 'result' | 'show'> & {
    retriesLeft: number;
  };
  async: { task: TaskInfo; host: string; state: 'poll' | 'ok' | 'failed'; jobId: string; result: Dict };
  /** `source` is a file's path or a role's name; `label` is set inside a loop. */
  include: { task: TaskInfo; source: string; hosts: readonly string[]; label?: Value };
  notify: { handler: string; host: string };
  /** A piece of a running command's output, which may end anywhere. Only when live output was asked for. */
  output: { task: TaskInfo; host: string; stream: 'stdout' | 'stderr'; text: string };
  transfer: { host: string; bytes: number; total: number };
  diagnostic: { diagnostic: Diagnostic };
  /** A message to show at this many -v and above. */
  log: { verbosity: number; message: string; host?: string };
  /** The end of a playbook. `exitCode` is set when it is also the end of the run. */
  stats: { stats: RunStats; exitCode?: number; slice?: { index: number; count: number } };
}

export type EventType = keyof EventFields;
/** The event of one type, such as `EventOf<'result'>`. */
export type EventOf<Type extends EventType> = { readonly type: Type } & Readonly<EventFields[Type]>;
/** Any event. Testing its `type` narrows it. */
export type RunEvent = { [Type in EventType]: EventOf<Type> }[EventType];
export type Emit = (event: RunEvent) => void;
