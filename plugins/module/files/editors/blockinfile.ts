import { insertLines, type Line, lastLine, lineAt, lineBefore, withLineEnd, withoutLineEnd } from 'fettle/internal';
import { type ArgsOf, compileRegex, defineModule, defineOptions, ModuleFailure } from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { off, presence } from '../../shared/specs.ts';
import { ENCODING_FALLBACK, editorOptions, openDocument, planEdit, readForEdit } from './document.ts';

const options = defineOptions(
  {
    ...editorOptions,
    state: presence('Whether the block should be there.'),
    block: {
      type: 'str',
      default: '',
      aliases: ['content'],
      doc: 'The text between the markers. Empty text removes the block.',
    },
    marker: {
      type: 'str',
      default: '# {mark} ANSIBLE MANAGED BLOCK',
      doc: 'The line around the block. `{mark}` stands for `marker_begin` or `marker_end`.',
    },
    marker_begin: { type: 'str', default: 'BEGIN', doc: '`{mark}` in the opening line.' },
    marker_end: { type: 'str', default: 'END', doc: '`{mark}` in the closing line.' },
    insertafter: { type: 'str', doc: 'A pattern for the line that a new block follows, or EOF (the default).' },
    insertbefore: { type: 'str', doc: 'A pattern for the line that a new block precedes, or BOF.' },
    prepend_newline: off('Keep a blank line before the block.'),
    append_newline: off('Keep a blank line after the block.'),
    create: off('Create the file and its parents if it is missing.'),
  },
  { mutuallyExclusive: [['insertbefore', 'insertafter']] },
);
type Args = ArgsOf<typeof options>;

const hasBlock = ({ state, block }: Args) => state === 'present' && block !== '';

/** The text with the block as asked. */
function withBlock(text: string, args: Args): string {
  const [opening = '', closing = ''] = [args.marker_begin, args.marker_end].map((mark) =>
    args.marker.replaceAll('{mark}', () => mark),
  );
  const old = findBlock(text, opening, closing);
  if (!old && !hasBlock(args)) return text;
  const at = old?.start ?? placeFor(text, args);
  const [head, rest] = [text.slice(0, at), text.slice(old?.end ?? at)];
  if (!hasBlock(args)) return head + rest;

  const isBlank = (line: Line | undefined) => line === undefined || withoutLineEnd(line.text) === '';
  const block = [
    args.prepend_newline && !isBlank(lineBefore(text, at)) ? '\n' : '',
    `${opening}\n${withLineEnd(args.block)}${closing}\n`,
    args.append_newline && !isBlank(lineAt(rest, 0)) ? '\n' : '',
  ].join('');
  const isCrlf = old && lineAt(text, at)?.text.endsWith('\r\n');
  return insertLines(head, at, isCrlf ? block.replace(/\r?\n/g, '\r\n') : block) + rest;
}

/** The last marker of each kind counts, in either order. */
function findBlock(text: string, ...markers: string[]): { start: number; end: number } | undefined {
  const [one, other] = markers
    .map(withoutLineEnd)
    .map((marker) => lastLine(text, (line) => line.startsWith(marker) && withoutLineEnd(line) === marker));
  return one && other && { start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) };
}

function placeFor(text: string, { insertafter, insertbefore }: Args): number {
  if (insertbefore === 'BOF') return 0;
  const pattern = insertafter ?? insertbefore;
  if (pattern === undefined || insertafter === 'EOF') return text.length;
  const regex = compileRegex(pattern);
  const side = insertafter === undefined ? 'start' : 'end';
  const asSeen = (part: string) => (pattern.includes('\\r') ? part : part.replaceAll('\r\n', '\n'));
  // With (?m) the pattern is matched against the whole text, and the first match counts.
  if (!/^\(\?[a-z]*m[a-z]*\)/.test(pattern)) {
    return lastLine(text, (line) => regex.test(asSeen(line)))?.[side] ?? text.length;
  }
  const seen = asSeen(text);
  const place = regex.search(seen)?.[side];
  if (place === undefined) return text.length;
  let anchor = lineAt(text, 0);
  for (let end = seen.indexOf('\n'); anchor && end >= 0 && end < place; end = seen.indexOf('\n', end + 1)) {
    anchor = lineAt(text, anchor.end);
  }
  return anchor?.[side] ?? text.length;
}

export default defineModule({
  doc: 'Keeps a block of lines in a text file, between two marker lines.',
  options,
  fallback: ENCODING_FALLBACK,
  readsAhead: true,
  isApartFromLogins,
  read: (host, args, context) => readForEdit(host, args, context),
  decide(file, args) {
    if (!file.status && args.state === 'absent') {
      return { steps: [], result: { msg: `File ${file.path} not present` } };
    }
    if (!file.status && !args.create) throw new ModuleFailure(`Path ${file.path} does not exist !`, { rc: 257 });
    const document = openDocument(file, { encoding: args.encoding, keepLineEnds: true });
    const message = file.status ? `Block ${hasBlock(args) ? 'inserted' : 'removed'}` : 'File created';
    return planEdit(document, { text: withBlock(document.text, args), message }, args);
  },
});
