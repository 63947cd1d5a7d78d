import { isInt, isIterable, PyRandom, Range, toList } from 'fettle/internal';
import { anyValue, defineFilter, expectInt, int, isTruthy, optional, type Value, valueError } from 'fettle/plugin';
import { expectItems } from '../shared/sequences.ts';

const wholeNumber = (value: Value) => BigInt(isInt(value) ? value : expectInt(value));

export default {
  random: defineFilter({
    doc: 'A random item, or a number below the input. The same seed gives the same choice.',
    volatile: true,
    parameters: { start: optional(wholeNumber), step: optional(wholeNumber), seed: optional(anyValue) },
    run(input, { start, step, seed }) {
      const random = new PyRandom(seed);
      if (isInt(input)) return int(random.randrange(start ?? 0n, BigInt(input), step || 1n));
      if (start || step) throw valueError('start and step can only be used with a number');
      if (input instanceof Range && input.length() > 0) return input.at(Number(random.below(BigInt(input.length()))));
      return random.choice(typeof input === 'string' ? toList(input) : expectItems(input));
    },
  }),

  shuffle: defineFilter({
    doc: 'The items in a random order. The same seed gives the same order.',
    volatile: true,
    parameters: { seed: optional(anyValue, null) },
    // To Ansible's shuffle, though not to its random, a seed of 0 or '' is no seed.
    run: (input, { seed }) =>
      isIterable(input) ? new PyRandom(isTruthy(seed) ? seed : null).shuffled(toList(input)) : input,
  }),
};
