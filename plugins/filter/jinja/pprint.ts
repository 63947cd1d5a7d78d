import { linesWithEnds, Tuple, textLength } from 'fettle/internal';
import { defineFilter, repr, type Value } from 'fettle/plugin';

const WIDTH = 80;

/** Breaks after spaces. `allowance` is how many characters will follow the last piece. */
function fill(line: string, room: number, allowance: number): string[] {
  const words = line.match(/\S+\s*|\s+/g) ?? [];
  const pieces: string[] = [];
  let current = '';
  for (const [at, word] of words.entries()) {
    const fits = textLength(repr(current + word)) <= room - (at === words.length - 1 ? allowance : 0);
    if (!fits && current !== '') pieces.push(current);
    current = fits ? current + word : word;
  }
  return [...pieces, current];
}

/** Long text becomes adjacent literals. */
function literals(text: string, indent: number, allowance: number): string[] {
  const lines = linesWithEnds(text, 'unicode');
  return lines.flatMap((line, at) => fill(line, WIDTH - indent, at === lines.length - 1 ? allowance : 0)).map(repr);
}

const stacked = (lines: string[], indent: number, comma = '') => lines.join(`${comma}\n${' '.repeat(indent)}`);

/** Ansible's quirk: since 2.19 it neither sorts nor wraps a list or a dict. */
function layOut(value: Value, indent: number, allowance: number): string {
  const oneLine = repr(value);
  if (textLength(oneLine) <= WIDTH - indent - allowance) return oneLine;
  if (value instanceof Tuple) {
    const end = value.length === 1 ? ',)' : ')';
    const items = value.map((item, at) =>
      layOut(item, indent + 1, at === value.length - 1 ? allowance + end.length : 1),
    );
    return `(${stacked(items, indent + 1, ',')}${end}`;
  }
  if (typeof value !== 'string' || value === '') return oneLine;
  if (indent > 0) return stacked(literals(value, indent, allowance), indent);
  const pieces = literals(value, 1, 1);
  return pieces.length > 1 ? `(${stacked(pieces, 1)})` : oneLine;
}

export default defineFilter({ doc: 'The value as Python writes it.', run: (value) => layOut(value, 0, 0) });
