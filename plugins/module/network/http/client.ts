import { ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import { curl } from './curl.ts';
import type { Client } from './exchange.ts';

/** Asked for each request, since a play often installs curl on its way. With curl this starts no process. */
export async function findClient(host: ReadOnlyHost): Promise<Client> {
  const found = await host.query(sh`if command -v curl >/dev/null; then printf curl
    elif command -v wget >/dev/null; then wget --help 2>&1 || :
    fi`);
  if (found === 'curl') return curl;
  if (!found)
    throw new ModuleFailure('the host has neither curl nor wget, to make the request with', {}, 'install curl');
  const { busyboxWget, gnuWget } = await import('./wget.ts');
  return found.includes('BusyBox') ? busyboxWget(found) : gnuWget;
}
