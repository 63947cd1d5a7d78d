// Stops and resumes generated plays: jiti test/trials/resume/main.ts [COUNT [FIRST_SEED]]
// The folder of a seed that fails is kept.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STOPS, trial } from './trial.ts';

const [count = 200, first = 0] = process.argv.slice(2).map(Number);
const stops = [];
let passed = 0;
for (let seed = first; seed < first + count; seed++) {
  const folder = mkdtempSync(join(tmpdir(), `fettle-resume-${seed}-`));
  try {
    stops.push(...(await trial(seed, folder)));
    rmSync(folder, { recursive: true });
    passed++;
  } catch (error) {
    console.log(`Seed ${seed}, in ${folder}: ${error.message}\n${JSON.stringify(error.actual)}\n`);
    process.exitCode = 1;
  }
}
const tally = STOPS.map((stop) => `${stop}: ${stops.filter((each) => each === stop).length}`);
console.log(`${passed} of ${count} plays did the same when stopped and resumed (${tally.join(', ')})`);
