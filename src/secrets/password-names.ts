// What tells a password from other text when nothing has marked it: the name that it is given, or its place in a URL.
import type { Value } from '../values/value.ts';

export type Range = readonly [start: number, end: number];

export const PASSWORD_VARIABLES: ReadonlySet<Value> = new Set([
  ...['ansible_password', 'ansible_ssh_pass', 'ansible_ssh_password'],
  ...['ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass', 'ansible_su_pass', 'ansible_doas_pass'],
  ...['ansible_private_key', 'ansible_ssh_private_key'],
  ...['ansible_private_key_passphrase', 'ansible_ssh_private_key_passphrase'],
]);

const PASSWORD_NAME =
  /(?:pas+w(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_-]?key|(?<![a-z])(?:pass|pwd?|pin))$/i;
/** These choose what is done with a password. */
const SWITCH = /^(?:.*[_-])?(?:ask|update|use|no)[_-]/i;

export const isPasswordName = (name: Value): boolean =>
  typeof name === 'string' && PASSWORD_NAME.test(name) && !SWITCH.test(name);

const WORD = /^(?:[A-Z]?[a-z]{1,15}|[a-z]{2,15}(?:[A-Z][a-z]{1,15}){1,3}|[A-Z]{1,15}|)\d?$/;

/** Whether text could be the name of a field, as `deploy_user`, `clientId` and `ipv4` could and `hunter22` could not. */
export const isPlainWords = (text: string): boolean => text.split('_').every((word) => WORD.test(word));

/** A name and what joins it to a value. After one of Ansible's own names, the sign may have been forgotten. */
const ASSIGNMENT = /(?<![\w-])([\w-]{2,64})(?:["']?[ \t]*(=>|[:=](?!=))|(?<=\bansible_\w+)(?= ))[ \t]*/g;
const IN_URL = /(?<=:\/\/[^\s:/@]{0,200}:)[^\s/]+(?=@)/g;
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?=$|[\s,;}\]])/;
const ONLY_A_REFERENCE = /^["']?(?:\{\{(?:(?!\}\}).)*\}\}|!vault.*|true|false|yes|no|null|)["']?[,;]?$/i;
const OPENS_BLOCK = /^(?:[|>][-+\d]*|)$/;
const LONGEST_LINE_READ = 4096;

/** Where passwords are written in YAML, INI, JSON or a command line, even one that does not parse. */
export function writtenPasswords(text: string): Range[] {
  const ranges: Range[] = [];
  let block: { readonly indent: number; readonly isText: boolean } | undefined;
  for (const { 0: whole, index: at } of text.matchAll(/\S.*/g)) {
    const line = whole.slice(0, LONGEST_LINE_READ).trimEnd();
    const column = columnOf(text, at);
    // Under `password:` with nothing after it there may as well be a mapping or a list.
    if (block && column > block.indent && (block.isText || !/:(?: |$)|^[-#]/.test(line))) {
      ranges.push([at, at + whole.length]);
      continue;
    }
    block = undefined;
    for (const { 0: lead, 1: name = '', 2: sign, index } of line.matchAll(ASSIGNMENT)) {
      if (!isPasswordName(name)) continue;
      const start = index + lead.length;
      const value = valueAt(line, start, sign);
      if (sign === ':' && OPENS_BLOCK.test(value)) block = { indent: column + index, isText: value !== '' };
      else if (!ONLY_A_REFERENCE.test(value)) ranges.push([at + start, at + start + value.length]);
    }
    for (const { 0: password, index } of line.includes('://') ? line.matchAll(IN_URL) : []) {
      if (!ONLY_A_REFERENCE.test(password)) ranges.push([at + index, at + index + password.length]);
    }
  }
  return ranges;
}

function columnOf(text: string, at: number): number {
  let start = at;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return at - start;
}

/** A value without quotes may hold spaces by mistake, so it goes on until the next name does. */
function valueAt(line: string, start: number, sign: string | undefined): string {
  const rest = line.slice(start);
  const quoted = QUOTED.exec(rest)?.[0];
  const next = sign === ':' ? /,\s*["']?[\w-]+["']?: / : /\s+-*[\w-]+=/;
  const isAmongOthers = sign === ':' ? line.slice(0, start).includes('{') : !/^["']/.test(rest);
  const end = isAmongOthers ? rest.search(next) : -1;
  return quoted ?? /^\{\{.*?\}\}(?=$|[\s"'])/.exec(rest)?.[0] ?? (end < 0 ? rest : rest.slice(0, end));
}
