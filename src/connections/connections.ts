import type { ForeignProject } from '../foreign/project.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { ConnectContext, ConnectionPlugin, CustomSession, Destination, SessionUse } from '../plugin/connection.ts';
import { DEVICE } from '../plugin/device.ts';
import type { Emit } from '../plugin/events.ts';
import { HostVariables } from '../plugin/host-variables.ts';
import type { ConnectionDetails } from '../plugin/module.ts';
import type { Host } from '../session/host.ts';
import { Link } from '../session/link.ts';
import { SessionHost } from '../session/session-host.ts';
import type { FindSource, SessionSource, TaskSetting } from '../session/task-setting.ts';
import { Changes, Visit, Visits } from '../session/visit.ts';
import { CustomSessions } from './custom-sessions.ts';
import { DescriptorBudget } from './descriptors.ts';
import type { HostRequest } from './request.ts';
import { RequestResolver, type ResolvedRequest, type ResolverOptions, wrongSession } from './resolver.ts';
import type { WindowsLink } from './windows.ts';

interface ConnectionsOptions extends ResolverOptions {
  readonly emit: Emit;
  /** Whether commands' output is passed on as it appears. */
  readonly live?: boolean;
}

/** The connections of one run. Each is opened when it is first used, and shared by all tasks that go the same way. */
export class Connections {
  roundTrips = 0;
  readonly #links = new Map<string, Link>();
  readonly #windowsLinks = new Map<string, WindowsLink>();
  readonly #custom = new CustomSessions();
  /** By address: users who log in to one machine see each other's changes. */
  readonly #changes = new Map<string, Changes>();
  readonly #resolver: RequestResolver;
  readonly #descriptors: DescriptorBudget;
  readonly #context: Omit<ConnectContext, 'signal'>;

  constructor(private readonly options: ConnectionsOptions) {
    const { controller, passwords } = options;
    for (const password of [passwords?.connection, passwords?.become]) controller.secrets.add(password ?? null);
    this.#resolver = new RequestResolver(options);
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
    const findSource = async () => this.#sessionSource(await this.#resolver.resolveShell(request));
    return make ? make(findSource, task) : new SessionHost(findSource, task);
  }

  sessionKind(request: Pick<HostRequest, 'templar' | 'keywords'>): Promise<string> {
    return this.#resolver.sessionKind(request);
  }

  async customSession(request: HostRequest): Promise<CustomSession> {
    const resolved = await this.#resolver.resolve(request);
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
    const resolved = await this.#resolver.resolve(request);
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
    const resolved = await this.#resolver.resolve(request);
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
}

const keyOf = ({ connection, destination }: ResolvedRequest) => connection + JSON.stringify(destination);
