// Cuts connections and kills the controller in the middle of plays, and checks that nothing is left half done.
// As root, after a build: npx jiti test/trials/connection-faults.ts [FAULTS] [SEED]
import { FaultRun } from '../connection/faults.ts';
import { Machine } from '../support/machine.ts';

const HOSTS = 48;
const [wanted = 1000, firstSeed = 1] = process.argv.slice(2).map(Number);

const machine = await Machine.throwaway();
const run = new FaultRun(machine, HOSTS);
const faults = () => Object.values(run.cuts).reduce((sum, count) => sum + count, run.kills);
try {
  await run.prepare();
  for (let seed = firstSeed; faults() < wanted; seed++) {
    const known = run.problems.length;
    await run.cut(seed);
    if (seed % 4 === 0) await run.runAgain();
    if (seed % 4 === 2) await run.kill(seed);
    for (const problem of run.problems.slice(known)) console.error(problem);
  }
} finally {
  await machine.stop();
}
const cuts = Object.entries(run.cuts).map(([kind, count]) => `${count} cuts during ${kind}`);
console.log(`${cuts.join(', ')}, ${run.kills} kills: ${faults()} faults, ${run.problems.length} problems`);
process.exitCode = run.problems.length > 0 ? 1 : 0;
