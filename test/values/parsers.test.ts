import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { openProject } from 'fettle';
import { expect, test } from 'vitest';
import { FettleError } from '../../src/diagnostics/diagnostic.ts';
import { IniFile } from '../../src/formats/ini.ts';
import { parseJson } from '../../src/formats/json/index.ts';
import { parseKeyValues } from '../../src/formats/key-value.ts';
import { parsePythonLiteral } from '../../src/formats/literal.ts';
import { shellSplit } from '../../src/formats/shlex.ts';
import { selectHosts } from '../../src/inventory/patterns.ts';
import { loadInventory } from '../../src/project/inventory.ts';
import { fnmatch } from '../../src/values/fnmatch.ts';
import { scratch } from '../support/cli.ts';

/** Set FUZZ_RUNS for a longer search. */
const numRuns = Number(process.env.FUZZ_RUNS ?? 500);

const textOf = (pieces) =>
  fc
    .array(fc.constantFrom(...pieces.split(' '), ' ', '\n', '\r', '\t', '\0', '\u00e9'), { maxLength: 14, size: 'max' })
    .map((parts) => parts.join(''));

async function readsOrRefuses(pieces, parse) {
  const holds = async (text) => {
    try {
      await parse(text);
    } catch (error) {
      expect(error, error.stack).toBeInstanceOf(FettleError);
    }
  };
  await fc.assert(fc.asyncProperty(textOf(pieces), holds), { seed: 1, numRuns });
}

const parsers = [
  ['key=value text', `a = " ' \\ {{ }} {% %} {# #} \\x \\u \\U00110000 \\N{ } 4`, parseKeyValues],
  ['a line of shell words', `a " ' \\ #`, shellSplit],
  ['an INI file', '[ ] [a] DEFAULT a = : ; # % \ufeff', (text) => new IniFile({ path: 'a.ini', text })],
  ['a Python literal', `[ ] ( ) { } , : ' " \\ \\U00110000 \\x b r 0 1 x e . - + _ j True None`, parsePythonLiteral],
  ['JSON', '[ ] { } , : " \\ \\u 0 1 e . - NaN null', parseJson],
  ['a wildcard', '[ ] ! ^ - * ? \\ a z', (text) => fnmatch('a-z', text)],
];

for (const [what, pieces, parse] of parsers) {
  test(`${what} of any form is read or refused clearly`, () => readsOrRefuses(pieces, parse));
}

async function inventoryReader() {
  const cwd = scratch();
  const project = await openProject({ cwd, env: { HOME: cwd } });
  let files = 0;
  return (text) => {
    const path = join(cwd, `hosts${files++}`);
    writeFileSync(path, text);
    return loadInventory(project, [path]);
  };
}

test('an INI inventory of any form is read or refused clearly', async () => {
  const pieces = `[ ] [a]\n [a:vars]\n [a:children]\n [all:children]\n a all : = 0 12 [1:3] [c:a] [1:3:0] ::1 " ' # ; \\ {{`;
  await readsOrRefuses(pieces, await inventoryReader());
});

test('a host pattern of any form selects hosts or is refused clearly', async () => {
  const inventory = await (await inventoryReader())('[web]\nweb[1:3]\n');
  await readsOrRefuses('web all , : ! & ~ * ? [ ] ( ) 0 1 - . \\ ::1', (text) => selectHosts(inventory, text));
});
