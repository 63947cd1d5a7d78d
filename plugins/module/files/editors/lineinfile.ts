import {
  firstLine,
  insertLines,
  type Line,
  lastLine,
  lineAt,
  replaceLines,
  withLineEnd,
  withoutLineEnd,
} from 'fettle/internal';
import {
  type ArgsOf,
  compileRegex,
  defineModule,
  defineOptions,
  ModuleFailure,
  type Plan,
  removeLines,
} from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { off, presence } from '../../shared/specs.ts';
import {
  type Edit,
  type EditedFile,
  ENCODING_FALLBACK,
  editorOptions,
  openDocument,
  planEdit,
  readForEdit,
} from './document.ts';

const options = defineOptions(
  {
    ...editorOptions,
    state: presence('Whether the line should be there.'),
    line: { type: 'str', aliases: ['value'], doc: 'The line to add, or to put in place of the one that matches.' },
    regexp: {
      type: 'str',
      aliases: ['regex'],
      doc: 'A pattern. The last line that matches is replaced, or all are removed.',
    },
    search_string: { type: 'str', doc: 'Like `regexp`, but plain text.' },
    backrefs: off('Fill in `\\1` and `\\g<name>` in `line`, and change nothing if `regexp` does not match.'),
    insertafter: { type: 'str', doc: 'A pattern for the line that a new line follows, or EOF (the default).' },
    insertbefore: { type: 'str', doc: 'A pattern for the line that a new line precedes, or BOF.' },
    firstmatch: off('Take the first line that matches instead of the last.'),
    create: off('Create the file and its parents if it is missing.'),
  },
  {
    mutuallyExclusive: [
      ['insertbefore', 'insertafter'],
      ['regexp', 'search_string'],
    ],
  },
);
type Args = ArgsOf<typeof options>;

/** A line as a pattern sees it: with its end, but never with CRLF unless the pattern asks for that. */
const asSeen = (line: string, pattern: string) =>
  line.endsWith('\r\n') && !/\r|\\r/.test(pattern) ? `${line.slice(0, -2)}\n` : line;

function matcher(pattern: string): (line: string) => boolean {
  const regex = compileRegex(pattern);
  return (line) => regex.test(asSeen(line, pattern));
}

function selector({ regexp, search_string }: Args): ((line: string) => boolean) | undefined {
  if (regexp !== undefined) return matcher(regexp);
  return search_string === undefined ? undefined : (line) => line.includes(search_string);
}

/** The text with `line` in it, and what that took. */
function withLine(text: string, line: string, args: Args): Edit {
  const find = (test: (line: string) => boolean) => (args.firstmatch ? firstLine : lastLine)(text, test);
  const bare = withoutLineEnd(line);
  const isSame = (other: string) => other.startsWith(bare) && withoutLineEnd(other) === bare;
  const replaced = (old: Line, wanted: string) => {
    const end = old.text.endsWith('\r\n') && !/[\r\n]$/.test(wanted) ? '\r\n' : '';
    return { text: replaceLines(text, [[old, withLineEnd(wanted + end)]]), message: 'line replaced' };
  };

  const selects = selector(args);
  const matched = selects && find(selects);
  if (matched) return replaced(matched, args.backrefs ? expanded(line, matched.text, args.regexp ?? '') : line);

  const pattern = args.insertafter ?? args.insertbefore ?? 'EOF';
  const isAnchor = ['BOF', 'EOF', ''].includes(pattern) ? undefined : matcher(pattern);
  const anchor = isAnchor && find((other) => !isSame(other) && isAnchor(other));
  const at = pattern === 'BOF' ? 0 : (anchor?.[args.insertafter === undefined ? 'start' : 'end'] ?? text.length);
  // As in Ansible, with firstmatch the same line further down than the place for it does not count.
  const existing = lastLine(text.slice(0, args.firstmatch && anchor ? lineAt(text, at)?.end : undefined), isSame);
  if (existing) return replaced(existing, line);
  if (args.backrefs) return { text, message: '' };
  return { text: insertLines(text, at, withLineEnd(line)), message: 'line added' };
}

function expanded(line: string, matched: string, regexp: string): string {
  return compileRegex(regexp).search(asSeen(matched, regexp))?.expand(line) ?? line;
}

const open = (file: EditedFile, { encoding, regexp, search_string, line }: Args) =>
  openDocument(file, { encoding, mentions: [regexp, search_string, line] });

function planPresent(file: EditedFile, args: Args): Plan {
  if (args.backrefs && args.regexp === undefined) throw new ModuleFailure('regexp is required with backrefs=true');
  if (args.line === undefined) throw new ModuleFailure('line is required with state=present');
  if (!file.status && !args.create) throw new ModuleFailure(`Destination ${file.path} does not exist !`, { rc: 257 });
  if (!file.status && args.backrefs) return { steps: [], result: { msg: '' } };
  const document = open(file, args);
  return planEdit(document, withLine(document.text, args.line, args), args);
}

function planAbsent(file: EditedFile, args: Args): Plan {
  if ((args.regexp ?? args.search_string ?? args.line) === undefined) {
    throw new ModuleFailure('one of line, search_string, or regexp is required with state=absent');
  }
  if (!file.status) return { steps: [], result: { msg: 'file not present' } };
  const document = open(file, args);
  const selects = selector(args) ?? ((line) => withoutLineEnd(line) === args.line);
  let found = 0;
  const text = removeLines(document.text, (line) => selects(line) && ++found > 0);
  const plan = planEdit(document, { text, message: `${found} line(s) removed` }, args);
  return { ...plan, result: { ...plan.result, found } };
}

export default defineModule({
  doc: 'Makes sure that one line is in a text file, or is not.',
  options,
  fallback: ENCODING_FALLBACK,
  readsAhead: true,
  isApartFromLogins,
  read: (host, args, context) => readForEdit(host, args, context),
  decide(file, args) {
    const plan = args.state === 'present' ? planPresent(file, args) : planAbsent(file, args);
    const matchesAll = args.regexp === '' || args.search_string === '';
    return {
      ...plan,
      result: { backup: file.status || args.state === 'present' ? '' : undefined, ...plan.result },
      finish: async (replies, host) => ({ backup: (await plan.finish?.(replies, host))?.backup_file ?? '' }),
      warnings: matchesAll ? ['An empty regexp or search_string matches every line of the file.'] : [],
    };
  },
});
