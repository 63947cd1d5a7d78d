import { definedItems, numeric, toList } from 'fettle/internal';
import { defineFilter, type List } from 'fettle/plugin';
import { IntegerSet } from '../shared/integer-set.ts';
import { without } from '../shared/merge.ts';
import { distinct } from '../shared/sequences.ts';

type Operation = 'union' | 'intersect' | 'difference' | 'symmetricDifference';

/** Ansible's order for text changes from run to run. Here items stay in the order in which they first appear. */
export const IN_ORDER: Readonly<Record<Operation, (a: List, b: List) => List>> = {
  union: (a, b) => [...a, ...b],
  intersect: (a, b) => without(a, without(a, b)),
  difference: without,
  symmetricDifference: (a, b) => [...without(a, b), ...without(b, a)],
};

const isNumber = (item: unknown) => typeof item === 'number';

const setFilter = (operation: Operation, doc: string) =>
  defineFilter({
    doc,
    input: toList,
    parameters: { b: toList },
    run(a, { b }) {
      // What is no number takes nothing away from numbers.
      const others = operation === 'difference' ? definedItems(b).filter((item) => numeric(item) !== undefined) : b;
      if (a.every(isNumber) && others.every(isNumber))
        return new IntegerSet(a)[operation](new IntegerSet(others)).items;
      return distinct(IN_ORDER[operation](a, b));
    },
  });

export default {
  union: setFilter('union', 'The items of either list, once each.'),
  intersect: setFilter('intersect', 'The items that both lists have.'),
  difference: setFilter('difference', 'The items that the second list lacks.'),
  symmetric_difference: setFilter('symmetricDifference', 'The items that only one of the lists has.'),
};
