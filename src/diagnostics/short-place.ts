import { relative } from 'node:path';
import { locate, type Span } from './diagnostic.ts';

/** "path:line", relative to the working folder when the file is under it. */
export function shortPlace(span: Span): string {
  const { path } = span.file;
  const nearby = relative('.', path);
  return `${nearby.startsWith('..') ? path : nearby}:${locate(span).line}`;
}
