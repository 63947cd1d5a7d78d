import { checkItems, type Keywords, parseInteger, parseKeyValues, percentFormat } from 'fettle/internal';
import { type ArgsOf, defineLookup, defineOptions, type List, str, type Value, valueError } from 'fettle/plugin';

const options = defineOptions({
  start: { type: 'int', default: 1, doc: 'The first number.' },
  end: { type: 'int', doc: 'The last number.' },
  count: { type: 'int', doc: 'How many numbers, instead of `end`.' },
  stride: { type: 'int', default: 1, doc: 'The step from one number to the next.' },
  format: { type: 'str', default: '%d', doc: 'A printf-style format for each number.' },
});

const SHORT_FORM =
  /^(?:(?<start>0?x?[\da-f]+)-)?(?<end>0?x?[\da-f]+)(?:\/(?<stride>0?x?[\da-f]+))?(?::(?<format>.+))?$/i;

/** `start=1 end=5`, or `[start-]end[/stride][:format]`. */
function termOptions(term: string): Keywords {
  const short = SHORT_FORM.exec(term)?.groups;
  const { options: pairs, rest } = short ? { options: Object.entries(short), rest: '' } : parseKeyValues(term);
  if (rest) throw valueError(`cannot read '${rest}'`, 'write start=1 end=5, or [start-]end[/stride][:format]');
  const given = new Map<string, Value>();
  for (const [name, text] of pairs) {
    if (text !== undefined) given.set(name, name === 'format' ? text : (parseInteger(text, 0) ?? text));
  }
  return given;
}

function sequence({ start, end, count, stride, format }: ArgsOf<typeof options>): List {
  if ((end === undefined) === (count === undefined)) throw valueError('give either `end` or `count`');
  if (format.split('%').length !== 2) throw valueError(`the format '${format}' must have exactly one %`);
  if (stride === 0) return [];
  const steps = end === undefined ? (count ?? 0) : (end - start) / stride;
  if (steps < 0) {
    throw valueError(
      stride > 0 ? 'to count backwards, make the stride negative' : 'to count forwards, make the stride positive',
    );
  }
  const length = end === undefined ? steps : Math.floor(steps) + 1;
  checkItems(length);
  return Array.from({ length }, (_, index) => percentFormat(format, start + index * stride));
}

export default defineLookup({
  doc: 'Numbers from `start` to `end`, as text.',
  readsAhead: true,
  options,
  run(terms, args, context) {
    if (terms.length === 0) return context.keywords.size === 0 ? [] : sequence(args);
    return terms.flatMap((term) => sequence(context.optionsWith(termOptions(str(term)))));
  },
});
