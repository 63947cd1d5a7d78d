import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesToText, textToBytes } from '../../src/text/bytes.ts';

test('any bytes come back from text as they were', () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary', maxLength: 3 }).map((text) => Buffer.from(text)),
  );
  const holds = (pieces) => {
    const bytes = Buffer.concat(pieces);
    expect(textToBytes(bytesToText(bytes))).toEqual(bytes);
  };
  fc.assert(fc.property(fc.array(piece), holds), { seed: 1, numRuns: 1000 });
});
