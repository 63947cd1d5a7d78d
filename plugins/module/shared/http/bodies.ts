import { randomBytes } from 'node:crypto';
import { basename, extname } from 'node:path';
import { typeName } from 'fettle/internal';
import { type Dict, isDict, isList, ModuleFailure, str, textToBytes, type Value } from 'fettle/plugin';

/** A dict, or a list of pairs. A list as a value repeats its key, and null leaves it out. */
export function encodeForm(body: Value): string {
  if (typeof body === 'string') return body;
  const pairs = isDict(body) ? [...body] : body;
  if (!isList(pairs) || !pairs.every((pair): pair is Value[] => isList(pair) && pair.length === 2)) {
    throw new ModuleFailure('failed to parse body as form_urlencoded: it must be text, a dict or a list of pairs');
  }
  const fields = pairs.flatMap(([key = null, values = null]) =>
    (isList(values) ? values : [values]).flatMap((value) =>
      value === null ? [] : `${formText(key)}=${formText(value)}`,
    ),
  );
  return fields.join('&');
}

function formText(value: Value): string {
  const bytes = textToBytes(str(value)).toString('latin1');
  const escaped = (sign: string) => `%${sign.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return bytes.replace(/[^\w.~-]/g, (sign) => (sign === ' ' ? '+' : escaped(sign)));
}

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  '.csv': 'text/csv',
  '.gif': 'image/gif',
  '.html': 'text/html',
  '.jpeg': 'image/jpeg',
  '.jpg': 'image/jpeg',
  '.json': 'application/json',
  '.pdf': 'application/pdf',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.tar': 'application/x-tar',
  '.txt': 'text/plain',
  '.xml': 'application/xml',
  '.zip': 'application/zip',
};

type ReadFile = (name: string) => Buffer | Promise<Buffer>;

/** Each value is text, or a dict of filename, content, mime_type and multipart_encoding. */
export async function encodeMultipart(body: Value, readFile: ReadFile): Promise<{ type: string; bytes: Buffer }> {
  if (!isDict(body)) throw new ModuleFailure(`a form-multipart body must be a dict, not ${typeName(body)}`);
  const boundary = `fettle${randomBytes(16).toString('hex')}`;
  const chunks: Buffer[] = [];
  // Ansible sends the fields in the order of their names.
  for (const [name, field] of [...body].sort(([a], [b]) => (str(a) < str(b) ? -1 : 1))) {
    const { headers, content } = await partOf(str(name), field, readFile);
    if (headers.some((header) => /[\r\n]/.test(header))) {
      throw new ModuleFailure(`the field ${str(name)} has a line break in a header`);
    }
    chunks.push(textToBytes([`--${boundary}`, ...headers, '', ''].join('\r\n')), content, Buffer.from('\r\n'));
  }
  chunks.push(Buffer.from(`--${boundary}--\r\n`));
  return { type: `multipart/form-data; boundary=${boundary}`, bytes: Buffer.concat(chunks) };
}

async function partOf(name: string, field: Value, readFile: ReadFile) {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
  if (!isDict(field)) return { headers: ['Content-Type: text/plain', disposition], content: textToBytes(str(field)) };
  const [filename, content] = [textAt(field, 'filename'), textAt(field, 'content')];
  const type = textAt(field, 'mime_type') ?? MEDIA_TYPES[extname(filename ?? '').toLowerCase()];
  const headers = [
    `Content-Type: ${type ?? 'application/octet-stream'}`,
    filename ? `${disposition}; filename=${quoted(basename(filename))}` : disposition,
  ];
  if (content !== undefined) return { headers, content: textToBytes(content) };
  if (!filename) throw new ModuleFailure(`the field ${name} needs a filename or content`);
  const bytes = await readFile(filename);
  const encoding = textAt(field, 'multipart_encoding') ?? 'base64';
  if (encoding === '7or8bit') return { headers, content: bytes };
  if (encoding !== 'base64') throw new ModuleFailure(`multipart_encoding must be base64 or 7or8bit, not ${encoding}`);
  const lines = bytes.toString('base64').replace(/.{1,76}/g, '$&\r\n');
  return { headers: ['Content-Transfer-Encoding: base64', ...headers], content: Buffer.from(lines) };
}

function textAt(field: Dict, key: string): string | undefined {
  const value = field.get(key) ?? null;
  return value === null ? undefined : str(value);
}
