import { valueError } from 'fettle/plugin';

const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const AUTHORITY = /^(?:([^:]*?)(?::(.*))?@)?(?:\[([^\]@]*)\][^:@]*|([^:@]*))(?::([^@]*))?$/s;

/** Python's urlsplit, which unlike the URL class keeps every part as it is written. */
export function splitUrl(url: string) {
  const cleaned = url.replace(/^[\0- ]+|[\t\r\n]/g, '');
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(cleaned) ?? [];
  if (netloc.includes('[') !== netloc.includes(']')) throw valueError('the URL has an invalid IPv6 address');
  return { scheme: scheme.toLowerCase(), netloc, path, query, fragment };
}

export function splitAuthority(netloc: string) {
  const [, username = null, password = null, bracketed, name, port] = AUTHORITY.exec(netloc) ?? [];
  if (port && !(/^\d+$/.test(port) && Number(port) <= 65_535)) throw valueError('the port of the URL is not valid');
  const hostname = (bracketed ?? name)?.replace(/^[^%]*/, (host) => host.toLowerCase()) || null;
  return { username, password, hostname, port: port ? Number(port) : null };
}
