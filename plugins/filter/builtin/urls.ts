import { percentDecode } from 'fettle/internal';
import { defineFilter, expectString, fromPlain, optional, str } from 'fettle/plugin';
import { entryOf } from '../shared/parameters.ts';
import { splitAuthority, splitUrl } from '../shared/url.ts';

export default {
  urlsplit: defineFilter({
    doc: 'The parts of a URL, or one of them.',
    input: expectString,
    parameters: { query: optional(str), alias: optional(str) },
    run(url, { query: wanted }) {
      const { scheme, netloc, path, query, fragment } = splitUrl(url);
      const { username, password, hostname, port } = splitAuthority(netloc);
      const parts = { fragment, hostname, netloc, password, path, port, query, scheme, username };
      return wanted ? entryOf(parts)(wanted) : fromPlain(parts);
    },
  }),

  urldecode: defineFilter({
    doc: 'Decodes percent escapes, and + as a space.',
    input: expectString,
    run: (text) => percentDecode(text.replaceAll('+', ' ')),
  }),
};
