import { type ArgsOf, defineOptions } from 'fettle/plugin';

export const options = defineOptions({
  split_lines: { type: 'bool', default: true, doc: 'Give a list of lines, not one text.' },
  headers: { type: 'dict', doc: 'Headers to send.' },
  username: { type: 'str', doc: 'The user to authenticate as.' },
  password: { type: 'str', secret: true, doc: "That user's password." },
  force_basic_auth: { type: 'bool', default: false, doc: 'Send the credentials without waiting to be asked.' },
  use_netrc: { type: 'bool', default: true, doc: 'Take credentials from ~/.netrc when none are given.' },
  use_gssapi: { type: 'bool', default: false, doc: 'Authenticate by Kerberos.', unsupported: 'use the uri module' },
  use_proxy: { type: 'bool', default: true, doc: "Obey the controller's proxy variables." },
  validate_certs: { type: 'bool', default: true, doc: "Check the server's certificate." },
  ca_path: { type: 'str', doc: 'A PEM file of the authorities to trust.' },
  ciphers: { type: 'list', elements: 'str', doc: "The TLS ciphers to offer, in OpenSSL's notation." },
  force: { type: 'bool', default: false, doc: 'Ask caches on the way for a fresh copy.' },
  timeout: { type: 'float', default: 10, doc: 'Seconds of silence after which to give up.' },
  http_agent: { type: 'str', default: 'ansible-httpget', doc: 'The User-Agent header.' },
  follow_redirects: {
    type: 'str',
    default: 'urllib2',
    choices: ['all', 'none', 'safe', 'urllib2', 'yes', 'no'],
    doc: 'With `none`, a redirect is a failure.',
  },
  unredirected_headers: { type: 'list', elements: 'str', default: [], doc: 'Headers to leave out after a redirect.' },
  unix_socket: { type: 'str', doc: 'A socket to connect to, instead of the host in the URL.' },
});

export type UrlOptions = ArgsOf<typeof options>;
