import {
  compare,
  defineFilter,
  FettleError,
  isDict,
  isList,
  repr,
  splitLines,
  Tuple,
  textLength,
  typeName,
  type Value,
} from 'fettle/plugin';

const WIDTH = 80;

/** Keys of types that have no order between them go by the names of their types. */
function compareKeys(a: Value, b: Value): number {
  try {
    return compare(a, b);
  } catch (error) {
    if (error instanceof FettleError) return compare(typeName(a), typeName(b));
    throw error;
  }
}

function withSortedKeys(value: Value): Value {
  if (isList(value)) return value instanceof Tuple ? Tuple.from(value, withSortedKeys) : value.map(withSortedKeys);
  if (!isDict(value)) return value;
  return new Map([...value].sort(([a], [b]) => compareKeys(a, b)).map(([key, item]) => [key, withSortedKeys(item)]));
}

/** `allowance` is how many closing characters will follow on the last line. */
function layOut(value: Value, indent: number, allowance: number): string {
  const oneLine = repr(value);
  if (textLength(oneLine) <= WIDTH - indent - allowance) return oneLine;
  const between = `,\n${' '.repeat(indent + 1)}`;
  if (isList(value)) {
    const [open, close] = value instanceof Tuple ? ['(', value.length === 1 ? ',)' : ')'] : ['[', ']'];
    const items = value.map((item, at) =>
      layOut(item, indent + 1, at === value.length - 1 ? allowance + close.length : 1),
    );
    return open + items.join(between) + close;
  }
  if (!isDict(value)) return typeof value === 'string' ? layOutText(value, indent, allowance) : oneLine;
  const entries = Array.from(value, ([key, item], at) => {
    const label = `${repr(key)}: `;
    return label + layOut(item, indent + 1 + textLength(label), at === value.size - 1 ? allowance + 1 : 1);
  });
  return `{${entries.join(between)}}`;
}

/** Long text becomes adjacent literals, broken after spaces and line ends; in brackets when it stands alone. */
function layOutText(text: string, indent: number, allowance: number): string {
  const brackets = Number(indent === 0);
  const lines = splitLines(text, true);
  const pieces = lines.flatMap((line, at) =>
    fill(line, WIDTH - indent - brackets, at === lines.length - 1 ? allowance + brackets : 0),
  );
  if (pieces.length <= 1) return repr(text);
  const joined = pieces.map(repr).join(`\n${' '.repeat(indent + brackets)}`);
  return brackets ? `(${joined})` : joined;
}

function fill(line: string, width: number, allowance: number): string[] {
  const words = line.match(/\S+\s*|\s+/g) ?? [];
  const pieces: string[] = [];
  let current = '';
  for (const [at, word] of words.entries()) {
    const fits = textLength(repr(current + word)) <= width - (at === words.length - 1 ? allowance : 0);
    if (!fits && current !== '') pieces.push(current);
    current = fits ? current + word : word;
  }
  return [...pieces, current];
}

export default defineFilter({
  doc: 'The value as Python would pretty-print it.',
  run: (value) => layOut(withSortedKeys(value), 0, 0),
});
