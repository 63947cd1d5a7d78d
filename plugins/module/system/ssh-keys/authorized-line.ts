/** A line of authorized_keys. A key is known by its `data` alone. */
export interface AuthorizedKey {
  readonly options: readonly string[];
  readonly type: string;
  readonly data: string;
  readonly comment: string;
}

const KEY_TYPE = /^(sk-|webauthn-sk-)?(ssh-[a-z]|ecdsa-sha2-|rsa-sha2-)[\w@.-]+$/;
const WORD = /(?:"(?:\\.|[^"\\])*"|\S)+/g;
const OPTION = /(?:"(?:\\.|[^"\\])*"|[^,])+/g;

export const parseKeyOptions = (text: string): string[] => text.match(OPTION) ?? [];

/** Undefined for a comment, or anything else that is not a key. */
export function parseKeyLine(line: string): AuthorizedKey | undefined {
  const words = line.match(WORD) ?? [];
  const at = words.findIndex((word) => KEY_TYPE.test(word));
  const [type, data, ...comment] = words.slice(at);
  if (at < 0 || !type || !data || words[0]?.startsWith('#')) return undefined;
  return { options: parseKeyOptions(words.slice(0, at).join(' ')), type, data, comment: comment.join(' ') };
}

/** Like Ansible's, a line without a comment ends in a space. */
export function formatKeyLine({ options, type, data, comment }: AuthorizedKey): string {
  return `${options.length > 0 ? `${options.join(',')} ` : ''}${type} ${data} ${comment}`;
}

/** The order of the options does not matter. */
export function isSameKey(a: AuthorizedKey, b: AuthorizedKey): boolean {
  const canonical = (key: AuthorizedKey) => formatKeyLine({ ...key, options: key.options.toSorted() });
  return canonical(a) === canonical(b);
}
