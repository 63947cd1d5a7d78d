import { percentDecode, unlessItFails, unquotedParameter } from 'fettle/internal';
import { headerOf } from './exchange.ts';
import type { Response } from './request.ts';

const PARAMETER = /(?:^|;)\s*([\w*-]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;]*)/g;

/** The name that the server suggests for a download, or else the last part of its URL. Never a path. */
export function fileNameOf(response: Response): string {
  const written = [...(headerOf(response, 'content-disposition') ?? '').matchAll(PARAMETER)];
  const valuesOf = (name: RegExp) =>
    written.flatMap(([, key = '', value = '']) => (name.test(key) ? unquotedParameter(value.trim()) : []));
  const candidates = [
    ...valuesOf(/^filename$/i),
    valuesOf(/^filename\*\d+$/i).join(''),
    decodeExtended(valuesOf(/^filename\*(\d+\*)?$/i).join('')),
    new URL(response.url).pathname,
  ];
  const names = candidates.map((path) => path?.split('/').at(-1)?.trim());
  return names.find((name) => name && !/^\.\.?$|\0/.test(name)) ?? 'index.html';
}

/** RFC 8187: a character set, a language and the escaped name, with an apostrophe between them. */
function decodeExtended(value: string): string | undefined {
  const [, charset = '', name = ''] = /^([^']*)'[^']*'(.*)/.exec(value) ?? [];
  if (/^utf-8$/i.test(charset)) return percentDecode(name);
  const bytes = name.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return unlessItFails(() => new TextDecoder(charset).decode(Buffer.from(bytes, 'latin1')));
}
