import { FettleError, Unreachable } from 'fettle/plugin';

export function cannotConnect(code: string, reason: string, hint?: string): Unreachable {
  return new Unreachable({ code, summary: `Failed to connect to the host via WinRM: ${reason}`, hint });
}

export const notUnderstood = (what: string): Unreachable =>
  cannotConnect('winrm-protocol', `the server's answer is not understood: ${what}`);

export const badVariable = (summary: string, hint?: string): FettleError =>
  new FettleError({ code: 'bad-host-variable', summary, hint });
