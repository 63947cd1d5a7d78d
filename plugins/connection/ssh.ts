import { type ConnectContext, type Connection, defineConnection } from 'fettle/plugin';
import { type SshDestination, sshDestination, sshDetails } from './ssh/destination.ts';
import { NeedsOpenSsh } from './ssh/errors.ts';
import { withRetries } from './ssh/pacing.ts';

export function connectSsh(destination: SshDestination, context: ConnectContext): Promise<Connection> {
  return withRetries(destination.retries, context.signal, async () => {
    try {
      return await (await import('./ssh/built-in.ts')).connectBuiltIn(destination, context);
    } catch (error) {
      if (!(error instanceof NeedsOpenSsh)) throw error;
      context.controller.log(3, `using the ssh program, because ${error.message}`, destination.address);
      return (await import('./ssh/program.ts')).connectProgram(destination, context);
    }
  });
}

export default defineConnection({
  doc: 'Connects over SSH from within fettle, and hands over to the ssh program when a host needs that.',
  destination: sshDestination,
  connectionDetails: sshDetails,
  connect: connectSsh,
});
