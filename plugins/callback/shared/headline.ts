import type { Diagnostic } from 'fettle/internal';
import { isList, type Outcome, str } from 'fettle/plugin';
import { field } from './outcome.ts';

const LAST_LINES = 5;
const WIDEST_LINE = 200;

const shortened = (line: string) => (line.length > WIDEST_LINE ? `${line.slice(0, WIDEST_LINE)}...` : line);
const asWord = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** For a person at a terminal: in place of "non-zero return code", the command, its code and its last words. */
export function withCommandHeadline(error: Diagnostic, outcome: Outcome): Diagnostic {
  if (error.summary !== 'non-zero return code') return error;
  const given = outcome.result.get('cmd') ?? '';
  const written = isList(given) ? given.map((word) => asWord(str(word))).join(' ') : str(given);
  const [first, ...more] = written.trim().split('\n');
  const command = first ? `\`${shortened(first)}${more.length > 0 ? ' ...' : ''}\`` : 'the command';
  const said = field(outcome, 'stderr').trimEnd() || field(outcome, 'stdout').trimEnd();
  const lines = said ? said.split(/\r\n?|\n/).slice(-LAST_LINES) : [];
  const headline = `${command} exited with code ${field(outcome, 'rc')}`;
  return { ...error, summary: [headline, ...lines.map((line) => `  ${shortened(line)}`)].join('\n') };
}
