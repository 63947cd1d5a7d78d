import { type ReadOnlyHost, sh, Unsupported } from 'fettle/plugin';
import { curl } from './curl.ts';
import type { Client } from './exchange.ts';

/** Wget2 has other options and another log. */
const GNU_WGET = /GNU Wget \d/;

/** For an answer that curl refuses to read. */
export async function findLenientClient(host: ReadOnlyHost): Promise<Client | undefined> {
  const found = await host.query(sh`if command -v python3 >/dev/null; then printf python3
    else command -v wget >/dev/null && LC_ALL=C wget --help 2>&1; :
    fi`);
  if (found === 'python3') return (await import('./python.ts')).python;
  return GNU_WGET.test(found) ? (await import('./wget.ts')).gnuWget(found) : undefined;
}

/** Asked for each request, since a play often installs curl on its way. With curl this starts no process. */
export async function findClient(host: ReadOnlyHost, url: string): Promise<Client> {
  if (/^file:/i.test(url)) return (await import('./file-url.ts')).fileReader;
  const found = await host.query(sh`if command -v curl >/dev/null; then printf curl
    else command -v python3 >/dev/null && echo python3; command -v wget >/dev/null && LC_ALL=C wget --help 2>&1; :
    fi`);
  if (found === 'curl') return curl;
  if (GNU_WGET.test(found)) return (await import('./wget.ts')).gnuWget(found);
  if (found.startsWith('python3')) return (await import('./python.ts')).python;
  if (found.includes('BusyBox')) return (await import('./wget.ts')).busyboxWget(found);
  throw new Unsupported('the host has no curl, wget or python3, to make the request with', 'install curl');
}
