import {
  type Codec,
  codecFor,
  ModuleFailure,
  type OptionSpecs,
  type Plan,
  type ReadOnlyHost,
  type TaskContext,
} from 'fettle/plugin';
import {
  attributeChanges,
  backupOption,
  differencesDiff,
  type FileAttributes,
  fileOptions,
  formatMode,
  type HostFile,
  modeAfter,
  planWrite,
  readFile,
  validateOption,
  type WriteOptions,
} from '../../shared/index.ts';

/** The options of lineinfile, blockinfile and replace. */
export const editorOptions = {
  path: { type: 'path', required: true, aliases: ['dest', 'destfile', 'name'], doc: 'The file to edit.' },
  encoding: { type: 'str', default: 'utf-8', doc: 'The encoding of the file.' },
  follow: {
    type: 'bool',
    deprecated: 'links are always followed.',
    noEffect: 'Links are always followed.',
    doc: 'Accepted for playbooks older than Ansible 2.5.',
  },
  ...backupOption,
  ...validateOption,
  ...fileOptions,
} as const satisfies OptionSpecs;

/** The whole text is held as one string. */
const LARGEST_EDITED = 256 * 1024 * 1024;

export type EditedFile = HostFile & { readonly check: boolean };

export async function readForEdit(
  host: ReadOnlyHost,
  args: FileAttributes & { path: string },
  { check }: TaskContext,
): Promise<EditedFile> {
  const file = await readFile(host, args.path, { content: LARGEST_EDITED, follow: true, attributes: args });
  const { status, path } = file;
  if (!status || file.content) return { ...file, check };
  if (status.type === 'directory') throw new ModuleFailure(`Path ${path} is a directory !`, { rc: 256 });
  if (status.type !== 'file') throw new ModuleFailure(`${path} is not a regular file`);
  throw new ModuleFailure(
    status.size > LARGEST_EDITED
      ? `${path} is too large to edit: the limit is 256 MB`
      : `cannot read ${path}: Permission denied`,
  );
}

/** A file's text without its byte order mark, and with LF for line ends if all of them are CRLF. Saving restores both. */
export interface Document {
  readonly file: EditedFile;
  readonly text: string;
  save(text: string): Buffer;
}

const BOM = '\ufeff';

export interface OpenOptions {
  readonly encoding?: string;
  /** The task's patterns and lines. One that mentions a carriage return or the mark gets to see them. */
  readonly mentions?: readonly (string | undefined)[];
  readonly keepLineEnds?: boolean;
}

export function openDocument(
  file: EditedFile,
  { encoding = 'utf-8', mentions = [], keepLineEnds }: OpenOptions,
): Document {
  const codec = exactCodec(encoding, file.content);
  const whole = file.content ? codec.decode(file.content) : '';
  const isMentioned = (what: RegExp) => mentions.some((text) => text !== undefined && what.test(text));
  const mark = whole.startsWith(BOM) && !isMentioned(/\ufeff|\\ufeff/i) ? BOM : '';
  const isCrlf =
    !keepLineEnds && whole.includes('\r\n') && !/(?<!\r)\n/.test(whole) && !isMentioned(/\r|\\(r|x0[dD]|015)/);
  const body = whole.slice(mark.length);
  return {
    file,
    text: isCrlf ? body.replaceAll('\r\n', '\n') : body,
    save: (text) => codec.encode(mark + (isCrlf ? text.replaceAll('\n', '\r\n') : text)),
  };
}

/** An encoding that adds its own mark would also change the byte order, or the lack of a mark, of an existing file. */
function exactCodec(encoding: string, content: Buffer | undefined): Codec {
  if (!content?.length) return codecFor(encoding);
  if (/^utf.?16$/i.test(encoding))
    return codecFor(content[0] === 0xfe && content[1] === 0xff ? 'utf-16-be' : 'utf-16-le');
  return codecFor(encoding.replace(/.sig$/i, ''));
}

/** Lines end at LF alone, and keep their ends. */
export const linesOf = (text: string): string[] => (text === '' ? [] : text.split(/(?<=\n)/));

export const withoutLineEnd = (line: string): string => line.replace(/\r?\n$|\r$/, '');

export const withLineEnd = (line: string): string => (line.endsWith('\n') ? line : `${line}\n`);

/** The lines with more inserted before `at`. The line before them gets the end that it may lack. */
export function insertLines(lines: readonly string[], at: number, added: readonly string[]): string[] {
  return [...lines.slice(0, at).map(withLineEnd), ...added, ...lines.slice(at)];
}

export interface Edit {
  readonly text: string;
  /** What was done, for `msg`. */
  readonly message: string;
  /** What follows the path in the diff's headers. */
  readonly heading?: string;
}

/** Writes the edited text, or only mends the attributes if it is the same. */
export function planEdit(document: Document, edit: Edit, options: WriteOptions): Plan<EditedFile> {
  const { file, text: before } = document;
  const isEdited = edit.text !== before || !file.content;
  const plan = planWrite(file, isEdited || !file.content ? document.save(edit.text) : file.content, {
    ...options,
    createParents: true,
  });
  const changes = file.status ? attributeChanges(file, file.status, options) : newFileDifferences(file, options);
  const notes = [
    isEdited ? edit.message : '',
    changes.length > 0 ? 'ownership, perms or SE linux context changed' : '',
  ];
  const headers = (suffix: string) => ({ beforeHeader: file.path + suffix, afterHeader: file.path + suffix });
  return {
    ...plan,
    after: { ...file, ...plan.after },
    result: { msg: notes.filter(Boolean).join(' and ') },
    finish: async (replies, host) => ({ backup_file: (await plan.finish?.(replies, host))?.backup_file }),
    diff: [
      { before, after: edit.text, ...headers(edit.heading ?? ' (content)') },
      {
        ...((file.status || !file.check) && changes.length > 0 && differencesDiff(changes)),
        ...headers(' (file attributes)'),
      },
    ],
  };
}

/** Ansible creates a file and then changes its mode, and reports both. */
function newFileDifferences(file: HostFile, options: WriteOptions) {
  const [before, after] = [modeAfter(file, {}), modeAfter(file, options)].map(formatMode);
  return before === after ? [] : [{ name: 'mode', before, after }];
}
