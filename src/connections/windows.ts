import { FettleError } from '../diagnostics/diagnostic.ts';
import type { ForeignProject } from '../foreign/project.ts';
import { becomeUtilities } from '../foreign/windows/utilities.ts';
import type { ShellPlugin } from '../plugin/shell.ts';
import { WindowsSession } from '../plugin/windows-session.ts';
import type { WindowsLink } from '../session/windows/link.ts';
import type { Logon } from '../session/windows/logon.ts';
import { argumentsToRun, ON_STANDARD_STREAMS, POWERSHELL } from '../session/windows/start.ts';
import { type BecomeMethod, type BecomeSources, becomeOptions } from './become.ts';
import type { HostRequest } from './request.ts';

export { WindowsLink } from '../session/windows/link.ts';

/** How one task logs in to a Windows host. */
export interface WindowsLogin {
  readonly shell: ShellPlugin;
  /** The connection gives its lines to cmd.exe, though those of tasks are PowerShell. */
  readonly encodesLines: boolean;
  readonly become?: Logon & { readonly method: string };
}

export function resolveLogon(method: BecomeMethod, sources: BecomeSources, project: ForeignProject) {
  const { name, plugin } = method;
  if (!('logOn' in plugin && plugin.logOn)) {
    const summary = `the become method ${name} cannot be used on a Windows host`;
    throw new FettleError({ code: 'wrong-session', summary, hint: 'set become_method to runas, or become to false' });
  }
  const { user, flags, password } = becomeOptions(method, sources);
  const { settings } = sources;
  // The setting's default is root, which Windows does not have.
  if (!user || (user === settings.becomeUser && settings.config.origins.get('becomeUser')?.from === 'default')) {
    const summary = `the become method ${name} needs become_user`;
    throw new FettleError({ code: 'become-failed', summary, hint: 'name an account, such as SYSTEM' });
  }
  return { method: name, user, password, ...plugin.logOn(flags ?? ''), csharp: () => becomeUtilities(project) };
}

const ALREADY_ENCODED = new RegExp(`^${[POWERSHELL, ...argumentsToRun('')].join(' ')}[\\w+/=]+$`);

export function windowsSession(link: WindowsLink, login: WindowsLogin, request: HostRequest): WindowsSession {
  const { shell, encodesLines, become } = login;
  const { environment, signal } = request;
  const startLine = shell.commandLine([POWERSHELL, ...ON_STANDARD_STREAMS]);
  const lineFor = (line: string) =>
    encodesLines && !ALREADY_ENCODED.test(line) ? shell.commandLine([POWERSHELL, ...argumentsToRun(line)]) : line;
  return new WindowsSession(link, { startLine, logon: become, environment, signal }, lineFor);
}
