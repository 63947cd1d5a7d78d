import { ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';
import { curl } from './curl.ts';
import type { Client } from './exchange.ts';

/** Asked for each request, since a play often installs curl on its way. With curl this starts no process. */
export async function findClient(host: ReadOnlyHost): Promise<Client> {
  const found = await host.query(sh`if command -v curl >/dev/null; then printf curl
    else command -v python3 >/dev/null && echo python3; command -v wget >/dev/null && wget --help 2>&1; :
    fi`);
  if (found === 'curl') return curl;
  if (!found) {
    throw new ModuleFailure('the host has no curl, wget or python3, to make the request with', {}, 'install curl');
  }
  if (found.startsWith('python3') && !found.includes('GNU Wget')) return (await import('./python.ts')).python;
  const { busyboxWget, gnuWget } = await import('./wget.ts');
  return found.includes('BusyBox') ? busyboxWget(found) : gnuWget;
}
