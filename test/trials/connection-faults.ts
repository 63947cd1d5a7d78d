// Cuts connections and kills the controller in the middle of a play, and checks that nothing is left half done.
// As root, after a build: npx jiti test/trials/connection-faults.ts [ROUNDS] [SEED]
import { FaultRun } from '../connection/faults.ts';
import { Machine } from '../support/machine.ts';

const HOSTS = 24;
const [rounds = 25, seed = 1] = process.argv.slice(2).map(Number);

const machine = await Machine.throwaway();
const run = new FaultRun(machine, HOSTS);
try {
  await run.prepare();
  for (let round = 0; round < rounds; round++) {
    await run.cut(seed + round);
    await run.kill(seed + round);
  }
} finally {
  await machine.stop();
}
console.log([...run.problems, `${run.cuts} cuts, ${run.kills} kills, ${run.problems.length} problems`].join('\n'));
process.exitCode = run.problems.length > 0 ? 1 : 0;
