import { type ArgsOf, compileRegex, defineModule, defineOptions, ModuleFailure } from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { ENCODING_FALLBACK, editorOptions, openDocument, planEdit, readForEdit, textDiff } from './document.ts';

const options = defineOptions({
  ...editorOptions,
  regexp: { type: 'str', required: true, doc: 'The pattern to replace. `^` and `$` match at each line.' },
  replace: { type: 'str', default: '', doc: 'What to put in its place; `\\1` and `\\g<name>` stand for groups.' },
  after: { type: 'str', doc: 'Replace only after the first match of this pattern, in which `.` matches a newline.' },
  before: {
    type: 'str',
    doc: 'Replace only before this pattern. With `after`, its first match after that counts. Otherwise its last match does.',
  },
});
type Args = ArgsOf<typeof options>;

/** The part of the text that `after` and `before` leave; undefined when they do not match. */
function sectionOf(text: string, { after, before }: Args): { start: number; end: number } | undefined {
  if (!after && !before) return { start: 0, end: text.length };
  const pattern = `${after || '\\A'}(?P<subsection>.*${after && before ? '?' : ''})${before ? `(?=${before})` : ''}`;
  const match = compileRegex(pattern, { dotAll: true }).search(text);
  const section = match?.group('subsection');
  return match && section !== undefined ? { start: match.end - section.length, end: match.end } : undefined;
}

export default defineModule({
  doc: 'Replaces every match of a pattern in a text file.',
  options,
  fallback: ENCODING_FALLBACK,
  readsAhead: true,
  isApartFromLogins,
  read: (host, args, context) => readForEdit(host, args, context),
  decide(file, args) {
    if (!file.status) throw new ModuleFailure(`Path ${file.path} does not exist !`, { rc: 257 });
    const document = openDocument(file, {
      encoding: args.encoding,
      mentions: [args.regexp, args.replace, args.after, args.before],
    });
    const { text } = document;
    const section = sectionOf(text, args);
    if (!section) {
      const msg = `Pattern for before/after params did not match the given file: ${args.after ?? ''}(?P<subsection>.*${args.after && args.before ? '?' : ''})${args.before ?? ''}`;
      return { steps: [], result: { msg, rc: 0 } };
    }
    const replaced = compileRegex(args.regexp, { multiline: true }).subn(
      args.replace,
      text.slice(section.start, section.end),
    );
    const edited = text.slice(0, section.start) + replaced.text + text.slice(section.end);
    const plan = planEdit(document, { text: edited, message: `${replaced.count} replacements made` }, args);
    const diff = edited === text ? undefined : textDiff(document, edited, file.path);
    return { ...plan, diff, result: { msg: plan.result?.msg, rc: 0 } };
  },
});
