import { defineFilter, repr, splitLines, textLength } from 'fettle/plugin';

/** A line of 80 columns, less the bracket or space that starts it. */
const WIDTH = 79;

/** Breaks after spaces. `allowance` is how many characters will follow the last piece. */
function fill(line: string, allowance: number): string[] {
  const words = line.match(/\S+\s*|\s+/g) ?? [];
  const pieces: string[] = [];
  let current = '';
  for (const [at, word] of words.entries()) {
    const fits = textLength(repr(current + word)) <= WIDTH - (at === words.length - 1 ? allowance : 0);
    if (!fits && current !== '') pieces.push(current);
    current = fits ? current + word : word;
  }
  return [...pieces, current];
}

/** Long text becomes adjacent literals in brackets. */
function layOutText(text: string): string {
  const lines = splitLines(text, true);
  const pieces = lines.flatMap((line, at) => fill(line, at === lines.length - 1 ? 1 : 0));
  return pieces.length > 1 && textLength(repr(text)) > WIDTH + 1 ? `(${pieces.map(repr).join('\n ')})` : repr(text);
}

export default defineFilter({
  doc: 'The value as Python writes it.',
  // Ansible's quirk: since 2.19 it neither sorts nor wraps a list or a dict.
  run: (value) => (typeof value === 'string' ? layOutText(value) : repr(value)),
});
