import { Markup, sliceText, split, textLength, toList } from 'fettle/internal';
import { defineFilter, expectInt, expectString, isTruthy, optional, type Value } from 'fettle/plugin';

const HOSTS = [
  '(?:https?://|www\\.)(?:[\\w%-]+\\.)*(?:[a-z]{2,63}|xn--[\\w%]{2,59})',
  '(?:[\\w%-]{2,63}\\.)+(?:com|net|int|edu|gov|org|info|mil)',
  'https?://(?:\\d{1,3}(?:\\.\\d{1,3}){3}|\\[[\\da-f:]+\\])',
];
const WEB_ADDRESS = new RegExp(`^(?:${HOSTS.join('|')})(?::\\d{1,5})?(?:[/?#]\\S*)?$`, 'i');
const MAIL_ADDRESS = /^\S+@\w[\w.-]*\.\w+$/;
const BRACKETS = [
  ['(', ')'],
  ['&lt;', '&gt;'],
] as const;

const count = (text: string, part: string) => text.split(part).length - 1;

/** Parts a word from the punctuation around it. A closing bracket stays if the word holds the opening one. */
function peel(word: string): [before: string, core: string, after: string] {
  const [, before = '', middle = '', end = ''] = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/s.exec(word) ?? [];
  let [core, after] = [middle, end];
  for (const [open, close] of BRACKETS) {
    while (count(core, open) > count(core, close) && after.includes(close)) {
      const cut = after.indexOf(close) + close.length;
      [core, after] = [core + after.slice(0, cut), after.slice(cut)];
    }
  }
  return [before, core, after];
}

interface Linking {
  readonly attributes: string;
  readonly schemes: readonly string[];
  readonly limit?: number;
}

function link(text: string, { attributes, schemes, limit }: Linking): string {
  if (WEB_ADDRESS.test(text)) {
    const label = limit !== undefined && textLength(text) > limit ? `${sliceText(text, 0, limit)}...` : text;
    return `<a href="${/^https?:\/\//.test(text) ? '' : 'https://'}${text}"${attributes}>${label}</a>`;
  }
  const mailbox = text.replace(/^mailto:/, '');
  const isMail = MAIL_ADDRESS.test(mailbox) && (mailbox !== text || !/^www\.|^@|:/.test(text));
  if (isMail) return `<a href="mailto:${mailbox}">${mailbox}</a>`;
  const hasScheme = schemes.some((scheme) => text !== scheme && text.startsWith(scheme));
  return hasScheme ? `<a href="${text}"${attributes}>${text}</a>` : text;
}

const attribute = (name: string, value = '') => value && ` ${name}="${Markup.escape(value).text}"`;

export default defineFilter({
  doc: 'Escapes text for HTML, and makes links of the addresses in it.',
  input: Markup.escape,
  parameters: {
    trim_url_limit: optional(expectInt),
    nofollow: optional(isTruthy, false),
    target: optional(expectString),
    rel: optional(expectString),
    extra_schemes: optional((value: Value) => toList(value).map(expectString)),
  },
  run({ text }, { trim_url_limit: limit, nofollow, target, rel = '', extra_schemes: schemes = [] }) {
    const relations = new Set([...split(rel), ...(nofollow ? ['nofollow'] : []), 'noopener']);
    const attributes = attribute('rel', [...relations].sort().join(' ')) + attribute('target', target);
    return text.replace(/\S+/g, (word) => {
      const [before, core, after] = peel(word);
      return before + link(core, { attributes, schemes, limit }) + after;
    });
  },
});
