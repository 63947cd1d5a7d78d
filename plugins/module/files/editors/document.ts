import {
  attributeChanges,
  type Codec,
  codecFor,
  type Diff,
  type Difference,
  differencesDiff,
  type Fallback,
  type FileAttributes,
  modeAfter,
  newModeDifference,
  type OptionSpecs,
  readNewOwners,
  registeredDiff,
  type WriteOptions,
} from 'fettle/internal';
import {
  backupOption,
  fileOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type TaskContext,
  Unsupported,
  validateOption,
} from 'fettle/plugin';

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

export interface EditedFile extends HostFile {
  readonly showsDiff: boolean;
  /** Set when the file is missing, unless this is check mode. */
  readonly newOwners?: readonly Difference[];
}

export async function readForEdit(
  host: ReadOnlyHost,
  args: FileAttributes & { path: string },
  { check, diff }: TaskContext,
): Promise<EditedFile> {
  const reading = { content: LARGEST_EDITED, follow: true, attributes: args };
  const file = { ...(await readFile(host, args.path, reading)), showsDiff: diff };
  const { status, path } = file;
  if (!status) return check ? file : { ...file, newOwners: await readNewOwners(host, file, args) };
  if (file.content) return file;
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

const ONLY_IN_PYTHON =
  /^((cp|ibm)[-_]?(037|273|424|437|500|7\d\d|85\d|86[^6]|875|1026|1125|1140)|utf[-_]?7|iso[-_]?2022.*|hz|johab)$/i;

export const ENCODING_FALLBACK: Fallback = {
  when: 'for the encodings of DOS, EBCDIC, UTF-7 and ISO 2022',
  option: 'encoding',
};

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
  if (ONLY_IN_PYTHON.test(encoding)) throw new Unsupported(`fettle does not support the encoding ${encoding}`);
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

export interface Edit {
  readonly text: string;
  /** What was done, for `msg`. */
  readonly message: string;
}

/** Writes the edited text, or only mends the attributes if it is the same. */
export function planEdit(document: Document, edit: Edit, options: WriteOptions): Plan {
  const { file, text: before } = document;
  const isEdited = edit.text !== before || !file.content;
  const plan = planWrite(file, isEdited || !file.content ? document.save(edit.text) : file.content, {
    ...options,
    createParents: true,
    labelFrom: 'real-path',
  });
  const wanted = file.status?.type === 'file' ? options : {};
  const changes = file.status ? attributeChanges(file, file.status, wanted) : newFileDifferences(file, options);
  const notes = [
    isEdited ? edit.message : '',
    changes.length > 0 ? 'ownership, perms or SE linux context changed' : '',
  ];
  const content = textDiff(document, edit.text);
  const header = `${file.path} (file attributes)`;
  const attributes = { ...(changes.length > 0 && differencesDiff(changes)), beforeHeader: header, afterHeader: header };
  const diff = file.status || file.newOwners ? [content, attributes] : content;
  return {
    ...plan,
    result: {
      msg: notes.filter(Boolean).join(' and '),
      // Ansible's editors register a `diff` even when nothing changes, and an empty one without --diff.
      diff: Array.isArray(diff) ? diff.map(registeredDiff) : registeredDiff(diff),
    },
    finish: async (replies, host) => ({ backup_file: (await plan.finish?.(replies, host))?.backup_file }),
    diff,
  };
}

export function textDiff({ file, text }: Document, edited: string, header = `${file.path} (content)`): Diff {
  const [before, after] = file.showsDiff ? [text, edited] : ['', ''];
  return { before, after, beforeHeader: header, afterHeader: header };
}

function newFileDifferences(file: EditedFile, options: WriteOptions): Difference[] {
  if (!file.newOwners) return [];
  return [...file.newOwners, ...newModeDifference(modeAfter(file, {}), modeAfter(file, options))];
}
