import { defineConnection } from 'fettle/plugin';
import { sshDestination, sshDetails } from './ssh/destination.ts';
import { withRetries } from './ssh/pacing.ts';
import { connectProgram } from './ssh/program.ts';

export default defineConnection({
  doc: "Connects with the system's ssh program.",
  destination: sshDestination,
  connectionDetails: sshDetails,
  connect: (destination, context) =>
    withRetries(destination.retries, context.signal, () => connectProgram(destination, context)),
});
