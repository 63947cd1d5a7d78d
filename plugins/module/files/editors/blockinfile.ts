import { type ArgsOf, compileRegex, defineModule, defineOptions, ModuleFailure } from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import {
  ENCODING_FALLBACK,
  editorOptions,
  insertLines,
  linesOf,
  openDocument,
  planEdit,
  readForEdit,
  withLineEnd,
  withoutLineEnd,
} from './document.ts';

const options = defineOptions(
  {
    ...editorOptions,
    state: {
      type: 'str',
      choices: ['absent', 'present'],
      default: 'present',
      doc: 'Whether the block should be there.',
    },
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
    prepend_newline: { type: 'bool', default: false, doc: 'Keep a blank line before the block.' },
    append_newline: { type: 'bool', default: false, doc: 'Keep a blank line after the block.' },
    create: { type: 'bool', default: false, doc: 'Create the file and its parents if it is missing.' },
  },
  { mutuallyExclusive: [['insertbefore', 'insertafter']] },
);
type Args = ArgsOf<typeof options>;

const hasBlock = ({ state, block }: Args) => state === 'present' && block !== '';

/** The text with the block as asked. */
function withBlock(text: string, args: Args): string {
  const lines = linesOf(text);
  const [opening = '', closing = ''] = [args.marker_begin, args.marker_end].map((mark) =>
    args.marker.replaceAll('{mark}', () => mark),
  );
  const old = findBlock(lines, opening, closing);
  if (!old && !hasBlock(args)) return text;
  const at = old?.start ?? placeFor(lines, args);
  const rest = old ? lines.toSpliced(at, old.end - at + 1) : lines;
  if (!hasBlock(args)) return rest.join('');

  const isBlank = (line: string | undefined) => line === undefined || withoutLineEnd(line) === '';
  const block = [
    args.prepend_newline && !isBlank(rest[at - 1]) ? '\n' : '',
    `${opening}\n${withLineEnd(args.block)}${closing}\n`,
    args.append_newline && !isBlank(rest[at]) ? '\n' : '',
  ].join('');
  const isCrlf = old && lines[at]?.endsWith('\r\n');
  return insertLines(rest, at, [isCrlf ? block.replace(/\r?\n/g, '\r\n') : block]).join('');
}

/** The last marker of each kind counts, in either order. */
function findBlock(lines: readonly string[], ...markers: string[]): { start: number; end: number } | undefined {
  const places = markers.map((marker) =>
    lines.findLastIndex((line) => withoutLineEnd(line) === withoutLineEnd(marker)),
  );
  return places.includes(-1) ? undefined : { start: Math.min(...places), end: Math.max(...places) };
}

function placeFor(lines: readonly string[], { insertafter, insertbefore }: Args): number {
  if (insertbefore === 'BOF') return 0;
  const pattern = insertafter ?? insertbefore;
  if (pattern === undefined || insertafter === 'EOF') return lines.length;
  const regex = compileRegex(pattern);
  const seen = pattern.includes('\\r') ? lines : lines.map((line) => line.replace(/\r\n$/, '\n'));
  let anchor = seen.findLastIndex((line) => regex.test(line));
  // With (?m) the pattern is matched against the whole text, and the first match counts.
  if (/^\(\?[a-z]*m[a-z]*\)/.test(pattern)) {
    const text = seen.join('');
    const match = regex.search(text);
    anchor = match ? text.slice(0, insertafter === undefined ? match.start : match.end).split('\n').length - 1 : -1;
  }
  return anchor < 0 ? lines.length : Math.min(lines.length, anchor + (insertafter === undefined ? 0 : 1));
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
      return { steps: [], after: file, result: { msg: `File ${file.path} not present` } };
    }
    if (!file.status && !args.create) throw new ModuleFailure(`Path ${file.path} does not exist !`, { rc: 257 });
    const document = openDocument(file, { encoding: args.encoding, keepLineEnds: true });
    const message = file.status ? `Block ${hasBlock(args) ? 'inserted' : 'removed'}` : 'File created';
    return planEdit(document, { text: withBlock(document.text, args), message }, args);
  },
});
