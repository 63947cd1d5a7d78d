import { FettleError } from '../diagnostics/diagnostic.ts';
import type { ForeignProject } from '../foreign/project.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { PluginRegistry } from '../loader/registry.ts';
import { shortName } from '../playbook/collections.ts';
import type { ConnectionKeywords } from '../playbook/keywords.ts';
import type {
  ConnectContext,
  ConnectionPlugin,
  CustomConnectionPlugin,
  CustomSession,
  Destination,
  PosixConnectionPlugin,
  SessionUse,
} from '../plugin/connection.ts';
import { DEVICE } from '../plugin/device.ts';
import type { Emit } from '../plugin/events.ts';
import { HostVariables } from '../plugin/host-variables.ts';
import type { PluginKind } from '../plugin/kinds.ts';
import type { ConnectionDetails } from '../plugin/module.ts';
import type { HostedShell, ShellPlugin } from '../plugin/shell.ts';
import type { Host } from '../session/host.ts';
import { Link } from '../session/link.ts';
import type { Login } from '../session/login.ts';
import { quote } from '../session/script.ts';
import { SessionHost } from '../session/session-host.ts';
import type { FindSource, SessionSource, TaskSetting } from '../session/task-setting.ts';
import { Changes, Visit, Visits } from '../session/visit.ts';
import { type BecomeMethod, becomeOptions, configureMethod, remoteRefusal, resolveBecome } from './become.ts';
import { CustomSessions } from './custom-sessions.ts';
import { DescriptorBudget } from './descriptors.ts';
import type { HostRequest } from './request.ts';
import { sessionKindOf } from './session-kind.ts';
import type { WindowsLink, WindowsLogin } from './windows.ts';

interface ConnectionsOptions {
  readonly controller: ForeignProject;
  readonly plugins: PluginRegistry;
  readonly emit: Emit;
  /** From prompts or password files. */
  readonly passwords?: { readonly connection?: string; readonly become?: string };
  /** Whether commands' output is passed on as it appears. */
  readonly live?: boolean;
}

/** How one task reaches its host. */
type ResolvedRequest = { readonly connection: string; readonly destination: Destination } & (
  | {
      readonly plugin: PosixConnectionPlugin;
      readonly login: Login;
      /** What runs `shell` tasks. */
      readonly executable: string;
      readonly windows?: undefined;
    }
  | ({ readonly login?: undefined; readonly executable?: undefined } & (
      | {
          readonly plugin: CustomConnectionPlugin;
          readonly become?: SessionUse['become'];
          readonly windows?: undefined;
        }
      | { readonly plugin: PosixConnectionPlugin; readonly windows: WindowsLogin }
    ))
);

/** `executable` may name any shell, but only these can hold a session. */
const POSIX_SHELL = /(^|\/)(ba|da|a|mk)?sh$/;
/** Ansible's allowance for a become prompt, beyond the connection timeout. */
const LOGIN_EXTRA_SECONDS = 2;
/** Without become, Ansible waits for ever for a shell with slow start-up files. */
const SLOW_LOGIN_SECONDS = 60;

/** The connections of one run. Each is opened when it is first used, and shared by all tasks that go the same way. */
export class Connections {
  roundTrips = 0;
  readonly #links = new Map<string, Link>();
  readonly #windowsLinks = new Map<string, WindowsLink>();
  readonly #custom = new CustomSessions();
  /** By address: users who log in to one machine see each other's changes. */
  readonly #changes = new Map<string, Changes>();
  readonly #methods = new Map<string, BecomeMethod>();
  readonly #descriptors: DescriptorBudget;
  readonly #context: Omit<ConnectContext, 'signal'>;

  constructor(private readonly options: ConnectionsOptions) {
    const { controller, passwords } = options;
    for (const password of [passwords?.connection, passwords?.become]) controller.secrets.add(password ?? null);
    this.#descriptors = new DescriptorBudget(controller.settings.config);
    const shared = new Map<unknown, unknown>();
    this.#context = {
      controller,
      plugin: (kind, name) => options.plugins.require(kind, name),
      shared: <T>(create: (controller: ForeignProject) => T) => getOrAdd(shared, create, () => create(controller)) as T,
      startPython: async (label) => (await import('../foreign/hosted/ansible.ts')).startWorker(controller, label),
    };
  }

  host(request: HostRequest, make?: (findSource: FindSource, task: TaskSetting) => Host): Host {
    const { name, onOutput } = request;
    const { live, emit, controller } = this.options;
    const task: TaskSetting = {
      ...request,
      onOutput: live ? onOutput : undefined,
      onTransfer: (bytes, total) => emit({ type: 'transfer', host: name, bytes, total }),
      onLeftRunning: (what) =>
        controller.report({
          severity: 'warning',
          code: 'left-running',
          summary: `${what} is still running on ${name}, since stopping it half-way could do harm`,
          hint: 'let it finish before you run the play again',
        }),
    };
    const findSource = async () => this.#sessionSource(await this.#resolveShell(request));
    return make ? make(findSource, task) : new SessionHost(findSource, task);
  }

  /** An unknown connection is reported when it is used. */
  async sessionKind(request: Pick<HostRequest, 'templar' | 'keywords'>): Promise<string> {
    const { controller, plugins } = this.options;
    const variables = new HostVariables(request.templar, controller.secrets);
    const [name, shellType] = await request.templar.settle(
      () => [this.#connectionName(variables, request.keywords), variables.text('ansible_shell_type')] as const,
    );
    this.#beforeLoading('connection', name, request);
    if (shellType) this.#beforeLoading('shell', shellType, request);
    return sessionKindOf(plugins, name, shellType);
  }

  async customSession(request: HostRequest): Promise<CustomSession> {
    const resolved = await this.#resolve(request);
    const { task = '', signal, templar } = request;
    const onRoundTrip = () => void this.roundTrips++;
    await request.beforeEffect({ kind: 'session' });
    if (resolved.windows) {
      const { WindowsLink, windowsSession } = await import('./windows.ts');
      const { plugin, destination, windows } = resolved;
      const connect = (signal: AbortSignal) => plugin.connect(destination, { ...this.#context, signal });
      const link = getOrAdd(this.#windowsLinks, keyOf(resolved), () => new WindowsLink(connect, onRoundTrip));
      return windowsSession(link, windows, request);
    }
    if (resolved.plugin.sessionKind === DEVICE) request.visits?.standApart();
    if (resolved.login) {
      // Other users' sessions on that machine must not outlive what this one changes.
      const changes = this.#changesOf(resolved.plugin, resolved.destination);
      request.visits?.to({ visit: (isApart) => new Visit(changes, isApart, () => {}) });
    }
    const session = await this.#custom.get(keyOf(resolved), signal, async (signal) => {
      if (!resolved.login) return resolved.plugin.connect(resolved.destination, { ...this.#context, signal });
      const { BareLogin } = await import('./bare-session.ts');
      const context = { ...this.#context, isForOneCommand: true };
      return new BareLogin((signal) => resolved.plugin.connect(resolved.destination, { ...context, signal }));
    });
    if (!('forTask' in session)) return session;
    const variables = new HostVariables(templar, this.options.controller.secrets);
    const read: SessionUse['read'] = async (reading) => templar.settle(() => reading(variables));
    const onOutput = this.options.live ? request.onOutput : undefined;
    const become = 'become' in resolved ? resolved.become : undefined;
    return session.forTask({ task, signal, become, read, onOutput, onRoundTrip });
  }

  async connectionDetails(request: HostRequest): Promise<ConnectionDetails> {
    const resolved = await this.#resolve(request);
    const { connection, plugin, destination, login, windows, executable } = resolved;
    const hasShell = this.#links.get(keyOf(resolved))?.hasShell;
    const other = (login ?? windows)?.become;
    const become = other && { method: other.method, user: other.user };
    const { address, user } = destination;
    return {
      connection,
      address,
      user,
      sshArgs: [],
      become,
      executable,
      hasShell,
      ...plugin.connectionDetails?.(destination),
    };
  }

  /** `meta: reset_connection`. */
  async reset(request: HostRequest): Promise<void> {
    const resolved = await this.#resolve(request);
    if (!resolved.login) {
      await request.beforeEffect({ kind: 'logout' });
      return resolved.windows
        ? this.#windowsLinks.get(keyOf(resolved))?.disconnect()
        : this.#custom.close(keyOf(resolved));
    }
    const visits = new Visits();
    await this.host({ ...request, visits })
      .disconnect()
      .finally(() => visits.end(false));
    await this.#custom.close(keyOf(resolved));
  }

  async close(): Promise<void> {
    const links = [...this.#links.values(), ...this.#windowsLinks.values()];
    await Promise.all([this.#custom.closeAll(), ...links.map((link) => link.close())]);
  }

  #sessionSource(resolved: ResolvedRequest): SessionSource {
    if (resolved.windows) throw wrongSession('a Windows host has no POSIX shell');
    if (!resolved.login) throw wrongSession(`the ${resolved.connection} connection gives no POSIX shell`);
    const { plugin, destination, login } = resolved;
    const key = keyOf(resolved);
    const connect = (signal: AbortSignal) => plugin.connect(destination, { ...this.#context, signal });
    const link: Link =
      this.#links.get(key) ??
      new Link(
        (signal) => this.#descriptors.admit(link, () => connect(signal)),
        () => this.roundTrips++,
        this.#changesOf(plugin, destination),
      );
    this.#links.set(key, link);
    return { link, login };
  }

  #changesOf(plugin: ConnectionPlugin, destination: Destination): Changes {
    const key = `${destination.address} ${plugin.connectionDetails?.(destination).port ?? ''}`;
    return getOrAdd(this.#changes, key, () => new Changes());
  }

  #connectionName(variables: HostVariables, keywords: ConnectionKeywords): string {
    return variables.text('ansible_connection') || keywords.connection || this.options.controller.settings.transport;
  }

  /** As in Ansible, the shell of a device's tasks is the controller's. */
  async #resolveShell(request: HostRequest): Promise<ResolvedRequest> {
    const resolved = await this.#resolve(request);
    return resolved.plugin.sessionKind === DEVICE ? this.#resolve(request, 'local') : resolved;
  }

  async #resolve({ name, templar, keywords, cwd }: HostRequest, forced?: string): Promise<ResolvedRequest> {
    const { controller, plugins, passwords } = this.options;
    const { settings } = controller;
    const variables = new HostVariables(templar, controller.secrets);
    const names = await templar.settle(() => {
      const becomes = variables.flag('ansible_become') ?? keywords.become ?? settings.become;
      return {
        connection: forced ?? this.#connectionName(variables, keywords),
        shell: variables.text('ansible_shell_type'),
        method: becomes && (variables.text('ansible_become_method') || keywords.become_method || settings.becomeMethod),
      };
    });
    this.#beforeLoading('connection', names.connection, { templar });
    if (names.shell) this.#beforeLoading('shell', names.shell, { templar });
    if (names.method) this.#beforeLoading('become', names.method, { templar });
    const plugin = await plugins.require('connection', names.connection);
    const connection = shortName(names.connection);
    const user = keywords.remote_user ?? settings.remoteUser;
    const port = keywords.port ?? settings.remotePort;
    const target = { name, variables, user, port, password: passwords?.connection, cwd };
    if (isCustom(plugin)) {
      if (names.method && !plugin.becomes)
        throw wrongSession(`"become" needs a POSIX shell, which the ${connection} connection does not give`);
      const method = names.method ? await this.#becomeMethod(names.method) : undefined;
      const sources = { variables, keywords, password: passwords?.become };
      return templar.settle(() => {
        const become = method && { method: method.name, ...becomeOptions(method, sources) };
        return { connection, plugin, destination: plugin.destination(target, controller), become };
      });
    }
    const { shell, hostedShell } = await this.#shell(names.shell || plugin.defaultShell || 'sh');
    const named = names.method ? await this.#becomeMethod(names.method) : undefined;
    const method = named && 'isOnlyForDevices' in named.plugin && named.plugin.isOnlyForDevices ? undefined : named;

    const sources = { variables, keywords, settings, shell, password: passwords?.become };
    if (shell.sessionKind) {
      const { resolveLogon } = await import('./windows.ts');
      return templar.settle(() => {
        const become = method && resolveLogon(method, sources, controller);
        const windows = { shell, become, encodesLines: plugin.defaultShell !== undefined };
        return { connection, plugin, destination: plugin.destination(target, controller), windows };
      });
    }
    if (plugin.defaultShell)
      throw wrongSession(`the ${connection} connection cannot be used with the shell ${names.shell}`);

    return templar.settle(() => {
      const destination = plugin.destination(target, controller);
      const wanted = method && resolveBecome(method, sources);
      // As in Ansible, the login user does not become itself.
      const become = wanted?.user === destination.user && !settings.becomeAllowSameUser ? undefined : wanted;
      const executable = variables.text('ansible_shell_executable', 'ansible_executable') || settings.executable;
      const sessionShell = POSIX_SHELL.test(executable) ? executable : '/bin/sh';
      const seconds = (destination.timeout ?? settings.timeout) + LOGIN_EXTRA_SECONDS;
      const login: Login = {
        key: [sessionShell, hostedShell && names.shell, become?.key].join('\0'),
        executable: sessionShell,
        become,
        commandLine: (argv) => shell.commandLine(argv),
        wrap: hostedShell && ((argv) => hostedShell.wrap(executable, argv)),
        refusal: connection === 'local' ? undefined : remoteRefusal,
        timeoutMs: (become ? seconds : Math.max(seconds, SLOW_LOGIN_SECONDS)) * 1000,
      };
      return { connection, plugin, destination, login, executable };
    });
  }

  /** A user's file is not run for a task whose turn has not come. */
  #beforeLoading(kind: PluginKind, name: string, { templar }: Pick<HostRequest, 'templar'>): void {
    if (this.options.plugins.wouldLoad(kind, name)) templar.scope.beforeEffect?.({ kind: 'notice', name });
  }

  async #shell(name: string): Promise<{ shell: ShellPlugin; hostedShell?: HostedShell }> {
    const shell = await this.options.plugins.require('shell', name);
    if ('commandLine' in shell) return { shell };
    return {
      shell: { doc: shell.doc, commandLine: (argv) => `exec ${argv.map(quote).join(' ')}` },
      hostedShell: shell,
    };
  }

  async #becomeMethod(name: string): Promise<BecomeMethod> {
    const { plugins, controller } = this.options;
    const plugin = await plugins.require('become', name);
    return getOrAdd(this.#methods, name, () => {
      const method = configureMethod(
        ('variantOf' in plugin && plugin.variantOf) || shortName(name),
        plugin,
        controller.settings,
      );
      controller.secrets.add(method.configured.password ?? null);
      return method;
    });
  }
}

const isCustom = (plugin: ConnectionPlugin): plugin is CustomConnectionPlugin =>
  (plugin.sessionKind ?? 'posix') !== 'posix';
const keyOf = ({ connection, destination }: ResolvedRequest) => connection + JSON.stringify(destination);
const wrongSession = (summary: string) => new FettleError({ code: 'wrong-session', summary });
