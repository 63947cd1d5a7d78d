// Compares generated inputs with Ansible: jiti test/trials/data/generated.ts ANSIBLE_BIN [COUNT] [SEED] [TOPIC...]
import fc from 'fast-check';
import { compare } from './compare.ts';
import { TOPICS } from './topics.ts';

const [bin, count = '2000', seed = '1', ...chosen] = process.argv.slice(2);
const SHOWN = 12;

for (const name of chosen.length > 0 ? chosen : Object.keys(TOPICS)) {
  const questions = fc.sample(TOPICS[name], { numRuns: Number(count), seed: Number(seed) });
  const differences = await compare(name, questions, bin);
  differences.sort((a, b) => String(a.question).length - String(b.question).length);
  for (const { question, expected, actual } of differences.slice(0, SHOWN)) {
    console.log(`  ${JSON.stringify(question)}\n    Ansible: ${expected}\n    fettle:  ${actual}`);
  }
}
