import { FettleError } from '../../diagnostics/diagnostic.ts';

/** What a file that fettle saves for a later run says of itself. */
export interface Format {
  /** Such as "fettle plan". */
  readonly format: string;
  readonly version: number;
}

/** Refuses another kind of file, and one in a later version of the format. `header` is whatever the file began with. */
export function checkFormat(header: unknown, { format, version }: Format, file: string): void {
  const found: Partial<Format> = Object(header);
  if (found.format !== format || !Number.isInteger(found.version)) {
    throw new FettleError({ code: 'not-a-saved-file', summary: `${file} is not a ${format}, or it was cut short` });
  }
  if (Number(found.version) <= version) return;
  throw new FettleError({
    code: 'saved-by-later-version',
    summary: `${file} is a ${format} of format ${found.version}, and this fettle reads those up to ${version}`,
    hint: 'use the version of fettle that wrote it, or a later one',
  });
}
