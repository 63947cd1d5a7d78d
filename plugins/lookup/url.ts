import type { Keywords } from 'fettle/internal';
import { splitLines } from 'fettle/internal';
import { bytesToText, defineLookup, expectString, fromPlain, type LookupContext, type Value } from 'fettle/plugin';
import { download } from './http/download.ts';
import { options } from './http/options.ts';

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
    return args.split_lines ? texts.flatMap((text) => splitLines(text, 'ascii')) : texts;
  },
});
