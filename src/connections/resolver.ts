import { FettleError } from '../diagnostics/diagnostic.ts';
import type { ForeignProject } from '../foreign/project.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { PluginRegistry } from '../loader/registry.ts';
import { shortName } from '../playbook/collections.ts';
import type { ConnectionKeywords } from '../playbook/keywords.ts';
import type {
  ConnectionPlugin,
  CustomConnectionPlugin,
  Destination,
  PosixConnectionPlugin,
  SessionUse,
} from '../plugin/connection.ts';
import { DEVICE } from '../plugin/device.ts';
import { HostVariables } from '../plugin/host-variables.ts';
import type { PluginKind } from '../plugin/kinds.ts';
import type { HostedShell, ShellPlugin } from '../plugin/shell.ts';
import type { Login } from '../session/login.ts';
import { quote } from '../session/script.ts';
import { type BecomeMethod, becomeOptions, configureMethod, remoteRefusal, resolveBecome } from './become.ts';
import type { HostRequest } from './request.ts';
import { sessionKindOf } from './session-kind.ts';
import type { WindowsLogin } from './windows.ts';

export interface ResolverOptions {
  readonly controller: ForeignProject;
  readonly plugins: PluginRegistry;
  /** From prompts or password files. */
  readonly passwords?: { readonly connection?: string; readonly become?: string };
}

/** How one task reaches its host. */
export type ResolvedRequest = { readonly connection: string; readonly destination: Destination } & (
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

/** Works out how a task reaches its host, from its variables, its keywords and the settings. It connects to nothing. */
export class RequestResolver {
  readonly #methods = new Map<string, BecomeMethod>();

  constructor(private readonly options: ResolverOptions) {}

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

  /** As in Ansible, the shell of a device's tasks is the controller's. */
  async resolveShell(request: HostRequest): Promise<ResolvedRequest> {
    const resolved = await this.resolve(request);
    return resolved.plugin.sessionKind === DEVICE ? this.resolve(request, 'local') : resolved;
  }

  async resolve({ name, templar, keywords, cwd }: HostRequest, forced?: string): Promise<ResolvedRequest> {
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

  #connectionName(variables: HostVariables, keywords: ConnectionKeywords): string {
    return variables.text('ansible_connection') || keywords.connection || this.options.controller.settings.transport;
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
export const wrongSession = (summary: string) => new FettleError({ code: 'wrong-session', summary });
