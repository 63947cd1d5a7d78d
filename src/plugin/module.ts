import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Command, Forecast, Host, ReadOnlyHost, Step, StepFailed } from '../session/host.ts';
import type { Reply } from '../session/reply.ts';
import type { Templar } from '../template/model/contracts.ts';
import type { PlainObject } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import type { CustomSession } from './connection.ts';
import type { Controller } from './controller.ts';
import type { Diff, Outcome } from './events.ts';
import type { Fallback, PythonVersion } from './fallback.ts';
import type { Options } from './options/options.ts';
import type { Traits } from './traits.ts';

/** What a task registers. The engine adds `stdout_lines` and `stderr_lines`, and defaults `changed` to false. */
export type ModuleResult = PlainObject & {
  readonly changed?: boolean;
  readonly failed?: boolean;
  /** A skip that Ansible decides on the controller is `early`. It registers no `failed`, and `until` does not retry it. */
  readonly skipped?: boolean | 'early';
  readonly msg?: PlainObject[string];
};

/** Fails the task with `msg`; `fields` are registered beside it. */
export class ModuleFailure extends FettleError {
  constructor(
    msg: string,
    readonly fields: PlainObject = {},
    hint?: string,
  ) {
    super({ code: 'module-failed', summary: msg, hint });
  }
}

/** The Python that a module needs could not be started on the host. */
export class NoPython extends ModuleFailure {}

/** What a module may use besides its arguments. */
export interface TaskContext {
  readonly controller: Controller;
  /** The inventory name of the host that the task is for; `host` is its delegate, if it has one. */
  readonly hostName: string;
  /** The host's POSIX shell, or for a network device the controller's. With any other kind of session, using it fails. */
  readonly host: Host;
  /** `posix`, `powershell` for Windows, or the `sessionKind` of the host's connection plugin. Asking does not connect. */
  sessionKind(): Promise<string>;
  /**
   * The session of a host that has no POSIX shell. Any use of it counts as a change, for which it waits its turn. On a
   * `posix` connection it hands each line to the account's login as it is.
   */
  session<Session extends CustomSession = CustomSession>(): Promise<Session>;
  readonly templar: Templar;
  /** The variables of `host`: the same as `templar`, unless the task is delegated. */
  readonly hostTemplar: Templar;
  readonly check: boolean;
  readonly diff: boolean;
  readonly noLog: boolean;
  /** Set under `async`. With `poll: 0`, the task is `unattended`. */
  readonly async?: 'polled' | 'unattended';
  /** Aborted by the task's `timeout` and by Ctrl-C. `host` already obeys it. */
  readonly signal: AbortSignal;
  /** The folders where the task's own files are looked for, best first. */
  readonly searchPath: readonly string[];
  /** A controller file or folder, looked for under `folder` ("files", "templates") too. Fails, naming where it looked. */
  findFile(folder: string, name: string): string;
  /** How `host` is reached. */
  connectionDetails(): Promise<ConnectionDetails>;
  /** For a module such as synchronize, which makes a connection of its own to the host that the task is for. */
  transferEnds(): Promise<TransferEnds>;
  /** Rejects when `signal` is aborted. */
  wait(seconds: number): Promise<void>;
  /** Call it before writing a file on the controller. It throws if the run does not allow that. */
  beforeWriting(path: string): void;
  /** In a module that `readsAhead`, call it before a read that is not pure. It throws if the task was started early. */
  inTurnOnly(): void;
  /**
   * Set while a plan is made or applied. `converge` calls it before each change, in check mode too, and it rejects if
   * the plan does not cover the change.
   */
  readonly propose?: (change: Proposal) => Promise<void>;
  warn(message: string): void;
  /** Whether this result is printed without -v, or not even with it. */
  show(when: NonNullable<Outcome['show']>): void;
  /** Records a difference. It is shown and registered only in diff mode, and a list is registered as a list. */
  addDiff(diff: Diff | readonly Diff[]): void;
  /**
   * Runs another module on the same host, with arguments as a task would give them. Failures are thrown. With `alongside`
   * it can run at the same time as others, and is stopped and fails if it takes more than `timeout` seconds.
   */
  runModule(name: string, args: Dict | PlainObject, alongside?: { readonly timeout?: number }): Promise<Dict>;
  /** Ansible's own version of the built-in module of this name, which is about to be run in its place. */
  pythonVersionOf(name: string): PythonVersion | undefined;
}

/** One of the things that a change does, as a saved plan lists it. */
export interface Part {
  /** A verb, then what it applies to. */
  readonly text: string;
  /** What it replaces, and a checksum of what it writes. These are compared, but not shown. */
  readonly before?: string;
  readonly content?: string;
}

/** What a module is about to do, or in check mode would do. */
export interface Proposal {
  /** `upkeep` only refreshes a cache or a package manager's notes. `rendering` tells what a template came out as. */
  readonly kind: 'plan' | 'stage' | 'program' | 'upkeep' | 'rendering';
  readonly rendered?: Uint8Array;
  readonly steps: readonly Step[];
  readonly diff?: Plan['diff'];
  readonly extent?: readonly Part[];
  /** The host changed after it was read, and this is the new decision. */
  readonly isRetry?: boolean;
}

export interface ConnectionDetails {
  /** Set once a POSIX shell has answered this login. */
  readonly hasShell?: boolean;
  /** The connection plugin's short name. */
  readonly connection: string;
  readonly address: string;
  readonly port?: number;
  readonly user?: string;
  readonly password?: string;
  readonly privateKeyFile?: string;
  /** Further arguments that make the system's ssh connect the same way. */
  readonly sshArgs: readonly string[];
  /** The shell that runs `shell` tasks there. */
  readonly executable?: string;
  readonly become?: { readonly method: string; readonly user: string };
}

export interface TransferEnds {
  /** Where the connection starts: the task's delegate, or else the controller. It is used without become. */
  readonly origin: Host;
  readonly isFromController: boolean;
  /** The task's own host, even if the task is delegated. Undefined when that is the origin itself. */
  readonly target?: ConnectionDetails;
}

/** What `decide` wants done to the host, and what the task then reports. */
export interface Plan<State = unknown> {
  /** Empty when the host is already as asked. */
  readonly steps: readonly Step[];
  /** The state once the steps have run. Only a module's own tests have a use for it. */
  readonly after?: State;
  /** Registered beside `changed`, also in check mode. */
  readonly result?: ModuleResult;
  /** What check mode reports in place of `result` and `diff`. */
  readonly dryRun?: Pick<Plan, 'result' | 'diff'>;
  /** Called just before the steps are run, and so never in check mode. */
  readonly prepare?: (host: Host) => unknown;
  /** Fields that only the steps' replies can give. Not called in check mode. */
  readonly finish?: (replies: Reply[], host: Host) => ModuleResult | Promise<ModuleResult>;
  /** A better account of a step's failure than its own output, if there is one. */
  readonly explain?: (failure: StepFailed) => Error | undefined;
  readonly diff?: Diff | readonly Diff[];
  /** For a change of many parts that has no diff. A saved plan lists these, and allows no others. */
  readonly extent?: () => Promise<Part[]>;
  readonly warnings?: readonly string[];
}

/** One run of a program, and what to make of its reply. Any exit code is an answer. */
export interface Attempt<Outcome> {
  /** The program and its arguments. */
  readonly command: Command;
  /** Set when it is the last of the module's work. */
  readonly forecast?: Forecast;
  /** It may read from the host, but changes nothing. */
  judge(reply: Reply, host: Host): Outcome | Promise<Outcome>;
}

/** A change whose extent only a program knows, as with a package manager. */
export interface ProgramPlan<Outcome> extends Attempt<Outcome>, Pick<Plan, 'prepare'> {
  /** What check mode has instead: a command that changes nothing, or an outcome that needs none. */
  readonly dryRun: Attempt<Outcome> | { readonly outcome: Outcome };
  /** It only refreshes a cache, such as package lists, so a saved plan allows it whenever it falls due. */
  readonly isUpkeep?: boolean;
  /** What the dry run's reply says would be done. A saved plan lists these, and allows no others. */
  readonly extent?: (reply: Reply) => Part[];
}

/** Steps, or a program whose reply leads to the next decision. */
export type Decision = Plan | ProgramPlan<Decision>;

interface ModuleBase<Args> extends Traits {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  readonly options: Options<Args>;
  /** The kinds of session that it can work with. The default is `['posix']`. */
  readonly runsOn?: readonly string[] | 'any';
  /** The kernels that it supports, as `uname -s` names them. On any other it is Unsupported before it starts. */
  readonly platforms?: readonly string[];
  /** It runs Python on the host, which `--preflight` reports. */
  readonly needsPython?: boolean;
  readonly fallback?: Fallback;
  /** Throws if something that it needs on the controller is missing, for `--preflight`. */
  verify?(): unknown;
  /**
   * A module that `detaches` can be left to the host, as `poll: 0` needs: its last steps, if it has any, come with a
   * Forecast, as those of `converge` do. A module with `read` and `decide` always does. Any other needs polling.
   */
  readonly async?: 'detaches' | 'never';
  /**
   * Whether, with these arguments, no login can see what it changes, and nothing that it does depends on the login.
   * Such tasks share a shell, where any other task gets a new one after a change.
   */
  isApartFromLogins?(args: Dict): boolean;
  /** What a loop's items register as `invocation`, on top of their arguments. With `false` they register none. */
  readonly invocation?: PlainObject | false;
}

/** Brings a host to a state. `changed`, check mode, diff and retrying after a concurrent change are `converge`'s job. */
export interface StateModule<Args, State> extends ModuleBase<Args> {
  /** Changes nothing, and should take one round trip. */
  read(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<State>;
  decide(current: State, args: Args): Decision;
}

/** Has no state to compare. */
export interface RunModule<Args> extends ModuleBase<Args> {
  /** Otherwise it is skipped in check mode. */
  readonly supportsCheck?: boolean;
  /** Makes that an `early` skip, with this message. `name` is the module's, as the task wrote it. */
  earlyCheckSkip?(name: string): string;
  run(args: Args, context: TaskContext): Promise<ModuleResult | Dict>;
}

export type ModulePlugin = StateModule<unknown, unknown> | RunModule<unknown>;

/** Makes a module, from `read` and `decide` or else from `run`. */
export function defineModule<Args, State>(module: StateModule<Args, State>): StateModule<Args, State>;
export function defineModule<Args>(module: RunModule<Args>): RunModule<Args>;
export function defineModule(module: ModulePlugin): ModulePlugin {
  return module;
}
