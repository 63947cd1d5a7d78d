import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CommandExchange } from '../../src/session/command-exchange.ts';
import { HelloExchange } from '../../src/session/hello.ts';
import { MarkerScanner, markerPrefix } from '../../src/session/markers.ts';
import { sh } from '../../src/session/script.ts';
import { ScriptExchange } from '../../src/session/script-exchange.ts';

const prefix = markerPrefix('abc1:');
const marker = fc
  .tuple(fc.constantFrom(...'ABEFGQSUWX?', ''), fc.constantFrom('', '0', '-1', '300', 'x', '\0'))
  .map(([kind, value]) => `${prefix}${kind}${value};`);
const garble = fc.array(fc.oneof(marker, fc.constantFrom(`${prefix}`, ';', '\n', '\0', '='), fc.string()));

const exchanges = [
  ['the greeting', () => new HelloExchange(false), 'E'],
  ['a script', () => new ScriptExchange(sh`true`, ''), 'E0'],
  ['a command', () => new CommandExchange({ argv: ['true'] }, '', {}), 'W'],
];

for (const [what, open, ending] of exchanges) {
  test(`${what} survives any garbled reply, and still ends at its last marker`, async () => {
    const holds = async (pieces) => {
      const exchange = open();
      let finished = false;
      const finish = () => {
        finished = true;
      };
      const wire = { tag: 'abc1:', stdin: new PassThrough(), finish, abandon: expect.unreachable };
      const listener = {
        prefix,
        data: (chunk) => exchange.data(chunk, wire),
        marker: (kind, value) => exchange.marker(kind, value, wire),
      };
      const scanner = new MarkerScanner(
        () => (finished ? undefined : listener),
        () => {},
      );
      for (const piece of [...pieces, `;${prefix}${ending};`]) scanner.feed(Buffer.from(piece));
      expect(finished).toBe(true);
      await exchange.result;
    };
    await fc.assert(fc.asyncProperty(garble, holds), { seed: 1, numRuns: 300 });
  });
}
