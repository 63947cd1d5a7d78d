import type { Parsed } from 'fettle/internal';
import { bytesToText, ModuleFailure, str, type Value } from 'fettle/plugin';

/** The options of every module that makes requests. */
export const requestOptions = {
  url_password: { type: 'str', aliases: ['password'], secret: true, doc: 'The password for url_username.' },
  force_basic_auth: {
    type: 'bool',
    default: false,
    doc: 'Send the credentials at once, without waiting for the server to ask.',
  },
  use_gssapi: { type: 'bool', default: false, doc: "Authenticate by Kerberos, with the host's cached ticket." },
  use_netrc: {
    type: 'bool',
    default: true,
    doc: "Take credentials from the host's $NETRC or ~/.netrc when none are given.",
  },
  use_proxy: { type: 'bool', default: true, doc: "Obey the proxy variables of the task's environment." },
  validate_certs: { type: 'bool', default: true, doc: "Check the server's certificate." },
  client_cert: { type: 'path', doc: 'A PEM certificate on the host to present. It may hold its key too.' },
  client_key: { type: 'path', doc: 'The PEM key of client_cert.' },
  ciphers: { type: 'list', elements: 'str', doc: "The TLS ciphers to offer, in OpenSSL's notation." },
  http_agent: { type: 'str', default: 'ansible-httpget', doc: 'The User-Agent header.' },
  unredirected_headers: {
    type: 'list',
    elements: 'str',
    default: [],
    doc: 'Headers that are left out once the request has been redirected.',
  },
  decompress: { type: 'bool', default: true, doc: 'Unpack an answer whose Content-Encoding is gzip.' },
} as const;

export type RequestSettings = Partial<Parsed<typeof requestOptions>> & {
  readonly url_username?: string;
  readonly ca_path?: string;
  readonly unix_socket?: string;
  /** Seconds of silence after which to give up. */
  readonly timeout?: number;
};

/** By lower-case name, with the name as written. */
export class RequestHeaders {
  readonly #entries = new Map<string, readonly [name: string, value: string]>();

  constructor(entries: Iterable<readonly [Value, Value]> = []) {
    for (const [name, value] of entries) this.set(str(name), str(value));
  }

  set(name: string, value: string): void {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new ModuleFailure(`"${name}" is not a valid header name`);
    if (/[\r\n\0]/.test(value)) throw new ModuleFailure(`the header ${name} holds a line break`, {}, 'add "| trim"');
    this.#entries.set(name.toLowerCase(), [name, value]);
  }

  setDefault(name: string, value: string): void {
    if (!this.has(name)) this.set(name, value);
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  without(names: readonly string[]): RequestHeaders {
    const dropped = names.map((name) => name.toLowerCase());
    return new RequestHeaders([...this].filter(([name]) => !dropped.includes(name.toLowerCase())));
  }

  /** With each value as the text of its bytes. Ansible sends Latin-1, and fails for a value that has no such form. */
  encoded(): [name: string, value: string][] {
    const asLatin1 = (value: string) => (/[^\0-\xff]/.test(value) ? value : bytesToText(Buffer.from(value, 'latin1')));
    return Array.from(this, ([name, value]) => [name, asLatin1(value)]);
  }

  [Symbol.iterator]() {
    return this.#entries.values();
  }
}
