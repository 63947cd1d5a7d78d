import { defineConnection } from 'fettle/plugin';
import { winRmDestination } from './winrm/destination.ts';

export default defineConnection({
  doc: 'Connects to Windows over WinRM.',
  defaultShell: 'powershell',
  destination: winRmDestination,
  connectionDetails: ({ port }) => ({ port }),
  connect: async (destination, context) => (await import('./winrm/connect.ts')).connectWinRm(destination, context),
});
