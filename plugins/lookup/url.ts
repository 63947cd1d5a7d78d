import {
  type ArgsOf,
  bytesToText,
  defineLookup,
  defineOptions,
  expectString,
  fromPlain,
  type Keywords,
  type LookupContext,
  type Value,
} from 'fettle/plugin';
import { download } from './http/download.ts';
import { linesOf } from './text-lines.ts';

const options = defineOptions({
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

/** The options that a variable, the environment or ansible.cfg can set, each with its name there. */
const CONFIGURABLE = [
  ...'ca_path ciphers follow_redirects force force_basic_auth timeout unix_socket use_gssapi use_netrc'
    .split(' ')
    .map((name) => [name, name] as const),
  ['http_agent', 'agent'],
  ['unredirected_headers', 'unredir_headers'],
] as const;

function configured({ controller, templar, keywords }: LookupContext): Keywords {
  const found = new Map<string, Value>();
  for (const [option, name] of CONFIGURABLE) {
    const env = [`ANSIBLE_LOOKUP_URL_${name.toUpperCase()}`];
    const setting = controller.settings.config.read({
      type: 'str',
      env,
      ini: [`url_lookup.${name}`, `url_lookup.${option}`],
    });
    const value = templar.variable(`ansible_lookup_url_${name}`) ?? fromPlain(setting ?? null);
    if (value !== null && !keywords.has(option)) found.set(option, value);
  }
  return found;
}

export default defineLookup({
  doc: 'What web addresses hold, fetched by the controller.',
  options,
  async run(terms, _, context) {
    const args = context.optionsWith(configured(context));
    const texts = [];
    for (const url of terms.map(expectString)) texts.push(bytesToText(await download(url, args, context.controller)));
    return args.split_lines ? texts.flatMap(linesOf) : texts;
  },
});
