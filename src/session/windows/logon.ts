import { randomUUID } from 'node:crypto';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { envelope, type PowerShellProcess } from './process.ts';
import { powerShellFile } from './source.ts';
import { AFTER_LOGON, firstLine } from './start.ts';
import { type CSharp, DefinedTypes } from './types.ts';
import { RequestWriter } from './wire.ts';

/** How Windows is asked to log a user on, in the names of Ansible.Become's enums. */
export interface LogonKind {
  readonly type: string;
  readonly flags: string;
}

/** Another user, for `become`. */
export interface Logon extends LogonKind {
  readonly user: string;
  readonly password?: string;
  /** Ansible.Become, and what it uses. */
  csharp(): CSharp;
}

export const logonKey = (logon?: Logon): string =>
  logon ? JSON.stringify([logon.user, logon.password, logon.type, logon.flags]) : '';

/** Has a new process start the other user's PowerShell, which then answers in its place. */
export async function logOn(process: PowerShellProcess, logon: Logon): Promise<void> {
  const { user, password = null, type, flags } = logon;
  const csharp = logon.csharp();
  const [name, writer] = [`fettle-${randomUUID()}`, new RequestWriter()];
  const listen = {
    code: powerShellFile('listen'),
    given: { pipe: powerShellFile('pipe'), name, sid: await process.start() },
  };
  const input = firstLine(process.tag) + writer.line(envelope(listen));
  const given = { csharp, user, password, type, flags, name, input, arguments: AFTER_LOGON.join(' ') };
  const { status, fields, stderr } = await process.send({ code: powerShellFile('runas'), given });
  if (status !== 'ok') {
    const said = fields[0]?.toString() ?? stderr;
    // ERROR_LOGON_FAILURE. Trying again could lock the account.
    const code = /\b1326\b/.test(said) ? 'become-password-wrong' : 'become-failed';
    throw new FettleError({ code, summary: `Failed to become user ${user}: ${said}` });
  }
  [process.writer, process.types] = [writer, new DefinedTypes()];
}
