import { expect, test } from 'vitest';
import { importsOf } from '../../src/foreign/imports.ts';

const cases = [
  ['several modules, renamed', 'import a.b as c, d', ['a.b', 'd']],
  ['members, which may be modules', 'from a import b as c, d', ['a', 'a.b', 'a.d']],
  ['brackets with comments', 'from a import (\n  b,  # (or not)\n  c,\n)', ['a', 'a.b', 'a.c']],
  ['a continued line, saved on Windows', '\ufefffrom a import b, \\\r\n  c\r\n', ['a', 'a.b', 'a.c']],
  ['a star', 'from a import *', ['a']],
  ['statements that share a line', 'try: import a; import b', ['a', 'b']],
  ['relative names', 'from . import a\nfrom ..b import c', ['p.q', 'p.q.a', 'p.b', 'p.b.c']],
  ['nothing in strings or comments', 'x = """\nimport a\n"""\n# import b\ny = "#"; import c', ['c']],
];

test.for(cases)('imports: %s', ([, source, names]) => {
  expect(importsOf(source, 'p.q')).toEqual(names);
});
