import { type Catalog, sharingFile, type TestPlugin } from 'fettle/internal';

const NAMES = [
  'defined undefined none boolean true false integer float number string mapping iterable sequence callable escaped',
  'odd even divisibleby lower upper in sameas filter test',
  '== eq equalto != ne > gt greaterthan >= ge < lt lessthan <= le',
];

export default sharingFile<TestPlugin>(
  NAMES.join(' ').split(' '),
  () => import('./tests.ts'),
) satisfies Catalog<TestPlugin>;
