import { defineLookup } from 'fettle/plugin';

export default defineLookup({
  doc: 'One of the terms, by chance.',
  readsAhead: true,
  run(terms) {
    const index = Math.floor(Math.random() * terms.length);
    return terms.slice(index, index + 1);
  },
});
