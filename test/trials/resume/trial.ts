// Runs a generated play once without a stop, and once with up to three, resuming after each. Both must do the same.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execute } from '../../support/cli.ts';
import { Dice } from '../play-generator.ts';
import { generatePlay } from './generator.ts';

const PROGRAM = fileURLToPath(new URL('../../../bin/fettle-playbook.js', import.meta.url));

/** What a trap does. The controller's process id is in the file `pid`. */
const TRAPS = {
  failure: 'exit 1',
  kill: 'kill -KILL "$(cat pid)"; exit 1',
  interrupt: 'kill -INT "$(cat pid)"; exec sleep 60',
};
export const STOPS = [...Object.keys(TRAPS), 'full disk'];

class Project {
  constructor(folder, { files, inventory }) {
    Object.assign(this, { folder, inventory });
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), text, { mode: 0o755 });
    }
  }

  path(name) {
    return join(this.folder, name);
  }

  /** `room` is the most bytes that the run may put in a file. */
  async run(flags, room) {
    writeFileSync(this.path('log'), '');
    const limit = room === undefined ? [] : ['prlimit', `--fsize=${room}`];
    const command = [...limit, PROGRAM, '-i', this.inventory, '-c', 'local', 'site.yml', ...flags];
    const env = { ANSIBLE_PLAN_KEY: 'a key that is for this trial and nothing else' };
    const ran = await execute(['sh', '-c', 'echo $$ >pid; exec "$@"', 'sh', ...command], { cwd: this.folder, env });
    rmSync(this.path('trap'), { force: true });
    return { ...ran, lines: readFileSync(this.path('log'), 'utf8').split('\n').filter(Boolean) };
  }

  files() {
    return readdirSync(this.path('out')).map((name) => [name, readFileSync(this.path(`out/${name}`), 'utf8')]);
  }
}

/** Each host's counts. A `run_once` task counts for whichever host ran it, so then only their sums can be compared. */
function recapOf({ stdout }, isSummed) {
  const rows = stdout.match(/^\S+ +: ok=.*$/gm).map((row) => row.match(/(?<==)\d+/g).map(Number));
  return isSummed ? rows.reduce((sums, row) => sums.map((sum, at) => sum + row[at])) : rows;
}

/** The lines of a stopped run that may be logged again. */
function repeatable(stop, { lines }, refusal) {
  if (stop === 'failure') return lines.slice(lines.indexOf('sprung') + 1).filter((line) => line.endsWith('cleanup'));
  // With one fork only the last command can have been under way, and it must have been named.
  return stop === 'full disk' && refusal ? lines.slice(-1) : [];
}

function without(lines, others) {
  const left = [...lines];
  for (const line of others) if (left.includes(line)) left.splice(left.indexOf(line), 1);
  return left;
}

/** Throws if the two differ. Gives the stops that took effect. */
export async function trial(seed, folder, firstStop = STOPS[seed % STOPS.length]) {
  const play = generatePlay(seed);
  const [steady, stopped] = ['steady', 'stopped'].map((name) => new Project(join(folder, name), play));
  const expected = await steady.run(['--journal', 'journal']);
  assert.equal(
    expected.rc,
    0,
    `the steady run failed: ${expected.stdout.match(/^(fatal|failed).*/gm)?.at(-1)} ${expected.stderr.match(/^.ERROR.*/m)}`,
  );

  const dice = new Dice(~seed);
  const { pick, chance } = dice;
  const [logged, mayRepeat, stops] = [[], [], []];
  const plan = [firstStop, ...[0.5, 0.25].filter(chance).map(() => pick(STOPS)), undefined];
  let last;
  for (const [round, stop] of plan.entries()) {
    const toCome = without(expected.lines, logged).filter((line) => stop !== 'failure' || line.includes(' fatal'));
    if (stop in TRAPS && toCome.length > 0) writeFileSync(stopped.path('trap'), `${pick(toCome)}\n${TRAPS[stop]}\n`);
    const used = existsSync(stopped.path('journal')) ? statSync(stopped.path('journal')).size : 0;
    const whole = statSync(steady.path('journal')).size;
    const room = stop === 'full disk' ? used + Math.floor(dice.next() * Math.max(whole - used, 1)) : undefined;
    const hasJournal = round > 0 && existsSync(stopped.path('journal'));
    const flags = [hasJournal ? '--resume' : '--journal', 'journal', '-f', stop === 'failure' || !stop ? '3' : '1'];
    const trap = existsSync(stopped.path('trap')) && readFileSync(stopped.path('trap'));

    let ran = await stopped.run(flags, room);
    const isRefused = ran.stderr.includes('--interrupted rerun');
    if (isRefused) {
      assert.deepEqual(ran.lines, [], 'a refused resume runs nothing');
      if (trap) writeFileSync(stopped.path('trap'), trap);
      ran = await stopped.run([...flags, '--interrupted', 'rerun'], room);
    }
    if (last?.lines.includes('sprung'))
      assert.equal(isRefused || last.stop === 'failure', true, 'the command is named');
    if (last) mayRepeat.push(...repeatable(last.stop, last, isRefused));
    if (ran.rc !== 0) stops.push(stop);
    logged.push(...ran.lines.filter((line) => line !== 'sprung'));
    last = { ...ran, stop };
  }

  assert.equal(last.rc, 0, last.stdout.slice(-1000) + last.stderr);
  assert.deepEqual(without(expected.lines, logged), [], 'commands that never ran');
  assert.deepEqual(without(without(logged, expected.lines), mayRepeat), [], 'commands that ran too often');
  assert.deepEqual(stopped.files(), steady.files());
  const isSummed = stops.includes('failure') && expected.lines.some((line) => line.startsWith('once'));
  assert.deepEqual(recapOf(last, isSummed), recapOf(expected, isSummed));
  return stops;
}
