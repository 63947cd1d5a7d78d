import { type Diagnostic, describePlace, locate, type Span } from './diagnostic.ts';

const LABELS = { error: 'ERROR', warning: 'WARNING', deprecation: 'DEPRECATION WARNING' };

/** A longer source line is cut down to the part around the problem. */
const WIDEST_EXCERPT = 120;

/** A problem for people to read. It opens with Ansible's label, which log filters look for. */
export function renderDiagnostic({ severity, summary, span, hint, related = [] }: Diagnostic): string {
  const lines = [`[${LABELS[severity]}]: ${summary}`];
  if (span) lines.push(`Origin: ${describePlace(span)}`);
  if (span && !span.file.secret) lines.push(...excerpt(span, hint));
  else if (hint) lines.push(`  hint: ${hint}`);
  for (const step of related) lines.push(`  ${step.summary}${step.span ? ` (${describePlace(step.span)})` : ''}`);
  return lines.join('\n');
}

/** The span's first line, and under it a marker with the hint. */
function excerpt(span: Span, hint?: string): [source: string, marker: string] {
  const { text } = span.file;
  const { line, column } = locate(span);
  const characters = [...(text.split(/\r\n?|\n/, line).at(-1) ?? '').replace(/[\t\ufeff]/g, ' ')];
  const from = column > WIDEST_EXCERPT ? column - WIDEST_EXCERPT / 2 : 0;
  const shown = characters.slice(from, from + WIDEST_EXCERPT);
  const indent = column - 1 - from;
  const length = [...text.slice(span.start, Math.min(span.end ?? span.start, span.start + WIDEST_EXCERPT))].length;
  const carets = '^'.repeat(Math.max(1, Math.min(length, shown.length - indent)));
  const number = String(line).padStart(4);
  return [
    `${number} | ${shown.join('')}`.trimEnd(),
    `${' '.repeat(number.length)} | ${' '.repeat(indent)}${carets}${hint ? ` ${hint}` : ''}`,
  ];
}
