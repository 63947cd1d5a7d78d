import { checkItems, checkSize, definedEntries, definedItems, entriesAsDicts, follows, tuple } from 'fettle/internal';
import { defineLookup, isDict, isList, type List, valueError } from 'fettle/plugin';

const listLookup = (doc: string, run: (terms: List) => List) => defineLookup({ doc, readsAhead: true, run });

const flattenOnce = (items: List): List => items.flatMap((item) => (isList(item) ? definedItems(item) : [item]));

function listsOf(terms: List): List[] {
  if (terms.length === 0) throw valueError('it needs at least one list');
  return terms.map(definedItems);
}

/** Lists among the items are spread out in each row. */
function product(lists: List[]): List[] {
  checkItems(lists.reduce((count, list) => count * list.length, 1));
  const extend = (rows: List[], list: List) => rows.flatMap((row) => list.map((item) => [...row, item]));
  return lists.reduce(extend, [[]]).map(flattenOnce);
}

function together(lists: List[]): List {
  const length = Math.max(...lists.map((list) => list.length));
  return Array.from({ length }, (_, index) => flattenOnce(lists.map((list) => list[index] ?? null)));
}

/** Ansible's quirk: the word None or null ends the list that it is in. */
function flattened(items: List): List {
  const end = items.findIndex((item) => item === 'None' || item === 'null');
  return items.slice(0, end < 0 ? undefined : end).flatMap((item) => (isList(item) ? flattened(item) : [item]));
}

export default {
  list: listLookup('The terms as they are.', (terms) => terms),
  items: listLookup('The terms, with the lists among them spread out.', flattenOnce),
  indexed_items: listLookup('As `items`, with each paired with its index.', (terms) =>
    flattenOnce(terms).map((item, index) => tuple([index, item])),
  ),
  dict: defineLookup({
    doc: 'The entries of dicts, each with a `key` and a `value`.',
    readsAhead: true,
    run(terms, _args, { controller }) {
      const entries = terms.flatMap((term) => entriesAsDicts(definedEntries(term)));
      // What a lookup gave was never rendered then, and a copy has forgotten which keys are templates.
      return follows(controller.settings, 'oldTemplates') ? entries.map((entry) => new Map(entry)) : entries;
    },
  }),
  nested: listLookup('Every combination of one item from each list.', (terms) =>
    product(listsOf(terms)).map(flattenOnce),
  ),
  together: listLookup('The first items of all the lists, then the second, and so on.', (terms) =>
    together(listsOf(terms)),
  ),
  cartesian: listLookup('Every combination of one item from each list.', (terms) =>
    product(listsOf(terms.map((term) => (isList(term) || isDict(term) ? term : [term])))),
  ),
  flattened: listLookup('The terms, with lists at any depth spread out.', (terms) => flattened(checkSize(terms))),
};
