import { defineConnection, dumpJson, FettleError } from 'fettle/plugin';
import { accountOf, DEFAULT_SECONDS, forPython, Port, proxyOf, type WinRmDestination } from './winrm/destination.ts';

const PREFIX = 'ansible_psrp_';

export default defineConnection({
  doc: "Connects to Windows over WinRM, with the login of Ansible's psrp plugin.",
  defaultShell: 'powershell',

  destination(target, controller): WinRmDestination {
    const { variables } = target;
    const endpoint = variables.text(`${PREFIX}configuration_name`);
    if (endpoint && endpoint.toLowerCase() !== 'microsoft.powershell') {
      throw new FettleError({
        code: 'unsupported-option',
        summary: `${PREFIX}configuration_name is not supported, because fettle starts a PowerShell of its own`,
      });
    }
    const account = accountOf(target, PREFIX);
    const port = account.port ?? (variables.text(`${PREFIX}protocol`) === 'http' ? Port.http : Port.https);
    const operationTimeout = variables.integer(`${PREFIX}operation_timeout`) ?? DEFAULT_SECONDS.operation;
    const timeout = Math.max(variables.integer(`${PREFIX}read_timeout`) ?? DEFAULT_SECONDS.read, operationTimeout + 1);
    proxyOf(variables, PREFIX, controller);
    const given = dumpJson(forPython(variables, PREFIX, { ...account, port }));
    const logins = [{ kind: 'psrp', plugin: 'psrp', variables: given }] as const;
    return { address: account.address, user: account.user, port, operationTimeout, timeout, logins };
  },

  connectionDetails: ({ port }) => ({ port }),
  connect: async (destination, context) => (await import('./winrm/connect.ts')).connectWinRm(destination, context),
});
