import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MarkerScanner, markerPrefix } from '../../src/session/markers.ts';

test('data and markers come apart the same way however the stream is cut', () => {
  const prefix = markerPrefix('abc1:');
  // Pieces that nearly make a marker, including the marker of an earlier request.
  const data = fc
    .array(fc.constantFrom('\x1e', '\x1eab', '\x1eabc1', '\x1eabc0:E0;', ';', 'x', '\0'))
    .map((p) => p.join(''));
  const property = fc.property(fc.array(data), fc.infiniteStream(fc.integer({ min: 1, max: 12 })), (replies, sizes) => {
    const seen = [''];
    const listener = {
      prefix,
      data: (chunk) => seen.push(seen.pop() + chunk),
      marker: (kind, value) => seen.push(kind + value, ''),
    };
    const scanner = new MarkerScanner(() => listener, expect.unreachable);
    let rest = Buffer.from(replies.map((reply, index) => `${reply}${prefix}E${index};`).join(''));
    for (const size of sizes) {
      if (rest.length === 0) break;
      scanner.feed(rest.subarray(0, size));
      rest = rest.subarray(size);
    }
    expect(seen).toEqual([...replies.flatMap((reply, index) => [reply, `E${index}`]), '']);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
