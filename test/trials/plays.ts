// Compares generated plays with Ansible: jiti test/trials/plays.ts ANSIBLE_BIN FOLDER [COUNT]
// Ansible's answers are kept in FOLDER as .case files, so a second comparison is quick.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { normalise, parseCase, runScript } from '../support/cases.ts';
import { generatePlay } from './play-generator.ts';

const [bin, folder, count = '300'] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });

async function recorded(seed) {
  const file = join(folder, `generated-${seed}.case`);
  if (!existsSync(file)) {
    const play = generatePlay(seed);
    const expected = normalise((await runScript(play, resolve(bin))).stdout);
    const parts = Object.entries({ run: play.script, ...play.files }).map(([name, text]) => `-- ${name} --\n${text}\n`);
    writeFileSync(file, `A generated play, seed ${seed}.\n${parts.join('')}-- expected --\n${expected}`);
  }
  return parseCase(readFileSync(file, 'utf8'));
}

const differing = [];
for (let seed = 0; seed < Number(count); seed++) {
  const { expected, ...play } = await recorded(seed);
  const actual = normalise((await runScript(play)).stdout);
  if (actual === expected) continue;
  differing.push(seed);
  writeFileSync(join(folder, `generated-${seed}.actual`), actual);
}
console.log(
  `${count - differing.length} of ${count} plays are the same. Seeds that differ: ${differing.join(' ') || 'none'}`,
);
