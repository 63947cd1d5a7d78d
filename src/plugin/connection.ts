import type { Connection } from '../session/channel.ts';
import type { Reply } from '../session/reply.ts';
import type { List, Value } from '../values/value.ts';
import type { Controller } from './controller.ts';
import type { HostVariables } from './host-variables.ts';
import type { PluginKind, PluginKinds } from './kinds.ts';
import type { ConnectionDetails } from './module.ts';

/** A host as one task wants to reach it. */
export interface Target {
  /** Its name in the inventory. */
  readonly name: string;
  readonly variables: HostVariables;
  /** These come from keywords, settings and prompts, so the host's variables take precedence. */
  readonly port?: number;
  readonly user?: string;
  readonly password?: string;
  /** The playbook's folder. */
  readonly cwd?: string;
}

/** What a connection plugin is given when it connects. */
export interface ConnectContext {
  readonly controller: Controller;
  /** Aborted when nobody is waiting for the connection any longer. */
  readonly signal: AbortSignal;
  /** Creates something once for the whole run, such as a cache that its connections share. */
  shared<T>(create: (controller: Controller) => T): T;
  /** Another plugin, by the name that a playbook would use. Throws if there is none. */
  plugin<Kind extends PluginKind>(kind: Kind, name: string): Promise<PluginKinds[Kind]>;
  /** The host may allow no more than one channel, and has no shell to try the connection with. */
  readonly isForOneCommand?: boolean;
  /** For built-in connections only. `label` names it in messages. */
  startPython(label: string): Promise<HostedPython>;
}

/** A process on the controller that has imported the user's ansible-core, as `Worker` describes it. */
export interface HostedPython {
  outlastsInterrupt: boolean;
  call(name: string, args: List, options?: { readonly signal?: AbortSignal }): Promise<Value>;
  fork(): Promise<HostedPython>;
  close(): void;
}

/** Where a connection goes. A plugin adds what else it needs, as JSON data. */
export interface Destination {
  readonly address: string;
  /** The account that it logs in as, if that is known. */
  readonly user?: string;
  /** How many seconds a login may take. The default is the `timeout` setting. */
  readonly timeout?: number;
}

/** A session that is not a POSIX shell, such as a router's command line. A kind adds the methods that its modules need. */
export interface CustomSession {
  /** Runs a line in the host's own language. Calls may overlap, as when several hosts delegate to one. */
  run(line: string, signal: AbortSignal): Promise<Pick<Reply, 'rc' | 'stdout' | 'stderr'>>;
  /** Resolves when the session is gone. The next task then connects again. */
  readonly lost?: Promise<unknown>;
  close(): Promise<void>;
}

/** What a `posix` connection gives a module that asks for its session. Each line goes to the login as it is. */
export interface BareSession extends CustomSession {
  run(line: string, signal: AbortSignal, options?: { terminal: boolean }): ReturnType<CustomSession['run']>;
}

/** What differs between the tasks that share a session. */
export interface SessionUse {
  /** Equal for the items and retries of one host's task. */
  readonly task: string;
  readonly signal: AbortSignal;
  readonly become?: { readonly method: string; readonly user?: string; readonly password?: string };
  /** Reads the host's variables as the task sees them. `reading` may be called more than once. */
  read<T>(reading: (variables: HostVariables) => T): Promise<T>;
  /** Set under `--live`. */
  onOutput?(stream: 'stdout' | 'stderr', text: string): void;
  /** Call it for each request whose answer is waited for. */
  onRoundTrip(): void;
}

/** A session of which each task gets a view of its own. */
export interface SharedSession extends Omit<CustomSession, 'run'> {
  forTask(use: SessionUse): CustomSession;
}

interface ConnectionBase<Where, Opened> {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Called for every task, so it must be quick. Tasks whose destinations are equal share a connection. */
  destination(target: Target, controller: Controller): Where;
  /** Throws Unreachable. */
  connect(destination: Where, context: ConnectContext): Promise<Opened>;
  /** For modules that make their own connection to the host. */
  connectionDetails?(destination: Where): Partial<ConnectionDetails>;
}

/** Opens byte streams to commands on a host, over which fettle starts POSIX shells, or PowerShell if the shell says so. */
export interface PosixConnectionPlugin<Where = Destination> extends ConnectionBase<Where, Connection> {
  readonly sessionKind?: 'posix';
  /**
   * For a connection that reaches only Windows, and gives its command lines to cmd.exe: the shell of a host that has no
   * `ansible_shell_type`.
   */
  readonly defaultShell?: 'powershell';
}

/** Opens a session of its own kind, for the modules that name that kind in `runsOn`. */
export interface CustomConnectionPlugin<Where = Destination>
  extends ConnectionBase<Where, CustomSession | SharedSession> {
  readonly sessionKind: string;
  /** Its sessions carry out `become` themselves, from what `forTask` is given. */
  readonly becomes?: boolean;
}

export type ConnectionPlugin<Where = Destination> = PosixConnectionPlugin<Where> | CustomConnectionPlugin<Where>;

/** Makes a value for `connection` and `ansible_connection`. */
export function defineConnection<Where extends Destination>(plugin: ConnectionPlugin<Where>): ConnectionPlugin<Where> {
  return plugin;
}

/** The session of a login that is not known to be a POSIX shell. */
export interface BareSession extends CustomSession {
  run(line: string, signal: AbortSignal, options?: { terminal: boolean }): ReturnType<CustomSession['run']>;
}
