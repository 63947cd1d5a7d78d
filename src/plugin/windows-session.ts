import { Unreachable } from '../session/host.ts';
import type { Reply } from '../session/reply.ts';
import type { Caller, WindowsLink } from '../session/windows/link.ts';
import type { Logon } from '../session/windows/logon.ts';
import type { Answer, PowerShellRequest } from '../session/windows/process.ts';
import type { Dict } from '../values/value.ts';
import type { CustomSession } from './connection.ts';
import { ModuleFailure, type ModulePlugin, type RunModule, type TaskContext } from './module.ts';

/** A Windows host as one task sees it: as the task's user, and with its `environment`. It connects when first used. */
export class WindowsSession implements CustomSession {
  constructor(
    private readonly link: WindowsLink,
    readonly caller: Caller,
    /** The command line for a line of the host's shell. */
    private readonly lineFor: (line: string) => string,
  ) {}

  /** As in Ansible, it runs as the login user. */
  run(line: string, signal: AbortSignal, stdin?: Uint8Array): Promise<Reply> {
    return this.link.run(this.lineFor(line), signal, stdin);
  }

  /** One round trip. What the script throws fails the task. */
  async call(request: PowerShellRequest): Promise<readonly Buffer[]> {
    const { status, fields, stderr, exitCode } = await this.attempt(request);
    if (status === 'ok') return fields;
    throw new ModuleFailure(`PowerShell ended with exit code ${exitCode}${stderr && `: ${stderr.trim()}`}`);
  }

  /** Like `call`, for code that may end the process. */
  async attempt(request: PowerShellRequest): Promise<Answer> {
    const answer = await this.link.call(request, this.caller);
    if (answer.status === 'failed') throw new ModuleFailure(answer.fields[0]?.toString() ?? '');
    if (answer.status === 'ok' || answer.exitCode !== undefined) return answer;
    throw new Unreachable({ code: 'session-lost', summary: 'the PowerShell on the host ended during the task' });
  }

  /** The same host as another user, or as the login user. */
  as(logon: Logon | undefined): WindowsSession {
    return new WindowsSession(this.link, { ...this.caller, logon }, this.lineFor);
  }

  /** The same host, whose work is also stopped by `signal`. */
  until(signal: AbortSignal): WindowsSession {
    const caller = { ...this.caller, signal: AbortSignal.any([this.caller.signal, signal]) };
    return new WindowsSession(this.link, caller, this.lineFor);
  }

  /** The next use connects again. */
  disconnect(): Promise<void> {
    return this.link.disconnect();
  }

  readonly close = this.disconnect;
}

/** A module that is one request, which `async` can therefore leave to the host. */
export interface WindowsModule extends RunModule<Dict> {
  windowsRequest(args: Dict, context: TaskContext): Promise<{ session: WindowsSession; request: PowerShellRequest }>;
}

export const isWindowsModule = (module: ModulePlugin): module is WindowsModule => 'windowsRequest' in module;

/** A folder setting of the Windows shells, as it was written: the host expands `%VARIABLES%`. */
export async function windowsFolder({ controller, hostTemplar }: TaskContext, name: keyof typeof FOLDERS) {
  const own = await hostTemplar.settle(() => hostTemplar.variable(`ansible_${name}`));
  if (typeof own === 'string') return own;
  return controller.settings.config.read({ type: 'str', default: FOLDERS[name], ini: [`powershell.${name}`] });
}

const FOLDERS = { remote_tmp: '%TEMP%', async_dir: '%USERPROFILE%\\.ansible_async' };
