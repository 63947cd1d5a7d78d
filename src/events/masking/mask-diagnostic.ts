import type { Diagnostic, SourceFile, Span } from '../../diagnostics/diagnostic.ts';
import { writtenPasswords } from '../../secrets/password-names.ts';
import { MASK, type Masker } from './masker.ts';
import { merged, replaceRanges } from './ranges.ts';

/**
 * A file that does not parse has told the run none of its secrets. So its text also loses what is written like a
 * password, and so does a message that quotes from the faulty line.
 */
export function maskDiagnostic(diagnostic: Diagnostic, masker: Masker): Diagnostic {
  const { summary, hint, span, related } = diagnostic;
  const passwords = span ? passwordsOnLine(span) : [];
  const mask = (message: string) => masker.text(passwords.reduce(withoutQuotationsOf, message));
  return {
    ...diagnostic,
    summary: mask(summary),
    hint: hint && mask(hint),
    span: maskSpan(span, masker),
    related: related?.map((step) => ({ summary: mask(step.summary), span: maskSpan(step.span, masker) })),
  };
}

export function maskSpan(span: Span | undefined, masker: Masker): Span | undefined {
  const file = span && masker.once(span.file, maskFile);
  return span && file && { ...span, file };
}

/** Character for character, so that positions hold. */
const blanked = (text: string) => text.replace(/[^\r\n]/g, '*');

/** Every task has a span, and few listeners read its file. */
function maskFile({ path, text, secret }: SourceFile, masker: Masker): SourceFile {
  let masked: string | undefined;
  return {
    path,
    secret,
    get text() {
      masked ??= secret
        ? blanked(text)
        : replaceRanges(text, merged([...masker.find(text), ...writtenPasswords(text)]), blanked);
      return masked;
    },
  };
}

function passwordsOnLine({ file: { text }, start }: Span): string[] {
  const end = text.indexOf('\n', start);
  const line = text.slice(text.lastIndexOf('\n', start - 1) + 1, end < 0 ? undefined : end);
  return writtenPasswords(line).map((range) => line.slice(...range));
}

function withoutQuotationsOf(message: string, password: string): string {
  const rest = password.length < 4 ? message : message.replaceAll(password, MASK);
  return rest.replace(/(?<!\w)(["'])(.{2,}?)\1(?!\w)/g, (quotation, quote, words) =>
    password.includes(words) ? quote + MASK + quote : quotation,
  );
}
