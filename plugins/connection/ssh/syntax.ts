import { escapeRegExp } from 'fettle/internal';
import { NeedsOpenSsh } from './errors.ts';

/** One line of ssh_config, or one `-o`. */
export interface Directive {
  /** In lower case. */
  readonly name: string;
  readonly words: readonly string[];
  /** As written, for commands. */
  readonly text: string;
}

const LINE = /^\s*([^\s=#]+)\s*=?\s*(.*?)\s*$/s;
const WORD = /(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[^\s"'])+/g;
const QUOTING = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|\\(["'\\ ])/g;

export const directive = (name: string, word: string): Directive => ({ name, words: [word], text: word });

/** Undefined for a comment or an empty line. */
export function parseDirective(line: string): Directive | undefined {
  const [, name, text = ''] = LINE.exec(line) ?? [];
  if (!name) return undefined;
  const written = text.match(WORD) ?? [];
  const comment = written.findIndex((word) => word.startsWith('#'));
  const words = written.slice(0, comment < 0 ? undefined : comment).map(unquote);
  return { name: name.toLowerCase(), words, text };
}

function unquote(word: string): string {
  return word.replace(
    QUOTING,
    (_, double?: string, single?: string, escaped?: string) =>
      escaped ?? (double ?? single ?? '').replace(/\\(["'\\])/g, '$1'),
  );
}

/** `*` and `?` are the only wildcards. */
export function matchesPattern(text: string, pattern: string): boolean {
  if (!/[*?]/.test(pattern)) return text === pattern;
  return new RegExp(
    `^${escapeRegExp(pattern)
      .replace(/(\\\*)+/g, '.*')
      .replaceAll('\\?', '.')}$`,
    's',
  ).test(text);
}

/** Whether a pattern matches, and none that starts with `!` does. */
export function matchesList(text: string, patterns: readonly string[]): boolean {
  const matching = patterns.filter((pattern) => matchesPattern(text, pattern.replace(/^!/, '')));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

export interface SshArguments {
  readonly directives: readonly Directive[];
  readonly configFile?: string;
  /** `-W`. */
  readonly forwardTo?: string;
  readonly operands: readonly string[];
}

const SWITCHES: Record<string, [name: string, value: string]> = {
  4: ['addressfamily', 'inet'],
  6: ['addressfamily', 'inet6'],
  A: ['forwardagent', 'yes'],
  a: ['forwardagent', 'no'],
};
/** Compression, logging, terminals and X11, none of which changes what a session does. */
const NO_EFFECT = 'CqvtTxy';
const VALUED: Record<string, string> = {
  b: 'bindaddress',
  c: 'ciphers',
  i: 'identityfile',
  J: 'proxyjump',
  l: 'user',
  m: 'macs',
  p: 'port',
  S: 'controlpath',
};

/** ssh's command line, as the directives that it stands for. */
export function parseArguments(args: readonly string[]): SshArguments {
  const directives: Directive[] = [];
  const operands: string[] = [];
  const other: { configFile?: string; forwardTo?: string } = {};
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, flag, attached = ''] = /^-(.)(.*)$/s.exec(word) ?? [];
    if (flag === undefined) operands.push(word);
    else if (flag in SWITCHES || NO_EFFECT.includes(flag)) {
      const meaning = SWITCHES[flag];
      if (meaning) directives.unshift(directive(...meaning));
      if (attached) rest.unshift(`-${attached}`);
    } else {
      const value = attached || rest.shift() || '';
      const name = VALUED[flag];
      const parsed = name ? directive(name, value) : flag === 'o' && parseDirective(value);
      // Unlike -o, these flags replace an earlier value.
      if (parsed && 'bcm'.includes(flag)) directives.unshift(parsed);
      else if (parsed) directives.push(parsed);
      else if (flag === 'F') other.configFile = value;
      else if (flag === 'W') other.forwardTo = value;
      else throw new NeedsOpenSsh(`its arguments have -${flag}`);
    }
  }
  return { directives, operands, ...other };
}
