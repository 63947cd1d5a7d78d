import { checkItems, compare, definedItems, Expression } from 'fettle/internal';
import {
  type Dict,
  defineLookup,
  expectDict,
  isDict,
  type List,
  type LookupContext,
  type Value,
  valueError,
} from 'fettle/plugin';

function onlyEntry(term: Value): [name: Value, source: Value] {
  const [entry, extra] = expectDict(term);
  if (!entry || extra) throw valueError('each term must be a dict with exactly one key');
  return entry;
}

function evaluate(expression: string, item: Dict, { controller, templar }: LookupContext): Value {
  if (!controller.files.isAuthored(expression)) {
    throw valueError('an expression must be a whole string in the files of the project', 'put the terms in a variable');
  }
  return templar.with(new Map([['item', item]])).render(new Expression(expression)) ?? [];
}

function choicesOf(source: Value): List {
  if (!isDict(source)) return definedItems(source);
  const entries = [...source].sort(([a], [b]) => compare(a, b));
  return entries.map(([key, value]) => new Map<Value, Value>().set('key', key).set('value', value));
}

export default defineLookup({
  doc: 'Nested loops, in which a list may be an expression that uses the `item` chosen so far.',
  readsAhead: true,
  run(terms, _, context) {
    const levels = terms.map(onlyEntry);
    if (new Map(levels).size < levels.length) throw valueError('two terms have the same key');
    let items: Dict[] = levels.length > 0 ? [new Map()] : [];
    for (const [name, source] of levels) {
      let count = 0;
      items = items.flatMap((item) => {
        const choices = choicesOf(typeof source === 'string' ? evaluate(source, item, context) : source);
        count += choices.length;
        checkItems(count);
        return choices.map((choice) => new Map(item).set(name, choice));
      });
    }
    return items;
  },
});
