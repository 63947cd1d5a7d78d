// Times one step of each module, when it changes something and when it does not.
//
// Each file in bench/modules exports `steps`, and may export `packages` and a shell script `setup`. A step is
// { module, args, undo?, label?, always? }: `undo` is shell code that gives the module something to change. A step
// without it is timed unchanged only, and one with `always` changed only. MODULES=apt,git picks some.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { assertSame } from '../harness.ts';

const FOLDER = new URL('../modules/', import.meta.url);
const families = await Promise.all(readdirSync(FOLDER).map((name) => import(new URL(name, FOLDER).href)));
const ROUNDS = 3;

export const packages = families.flatMap((family) => family.packages ?? []);

const stamp = (name) => ({ set_fact: { [name]: '{{ now().timestamp() }}' } });

/** The play reads the clock around each task. Two readings with nothing between them give the cost of reading it. */
function roundOf({ module, args, undo }, index) {
  const figures = `[${index}, t2 - t1 - (t1 - t0), t3 - t2 - (t1 - t0), first is changed, second is changed]`;
  return [
    { shell: undo ?? ':' },
    stamp('t0'),
    stamp('t1'),
    { [module]: args, register: 'first' },
    stamp('t2'),
    { [module]: args, register: 'second' },
    stamp('t3'),
    { debug: { msg: `figures {{ ${figures} | to_json }}` } },
  ];
}

const median = (seconds) => ({ seconds: Math.max(seconds.sort((a, b) => a - b)[seconds.length >> 1], 1e-4) });

async function measure(bench, tool, steps) {
  const tasks = steps.flatMap((step, index) => Array.from({ length: ROUNDS }, () => roundOf(step, index)).flat());
  const cwd = bench.folder({ 'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]) });
  const argv = [tool.program('playbook'), '-i', 'localhost,', '-c', 'local', 'site.yml'];
  const { output } = await bench.once(argv, { cwd, env: tool.env });
  const rounds = Array.from(output.matchAll(/figures (\[.*\])/g), ([, figures]) => JSON.parse(figures));
  return steps.map((_, index) => {
    const own = rounds.filter((round) => round[0] === index);
    return {
      changed: median(own.map((round) => round[1])),
      unchanged: median(own.map((round) => round[2])),
      outcomes: own.at(-1).slice(3),
    };
  });
}

export async function run(bench) {
  const chosen = process.env.MODULES?.split(',');
  const ratios = [];
  for (const family of families) {
    const steps = family.steps.filter(({ module }) => chosen?.includes(module) ?? true);
    if (steps.length === 0) continue;
    execFileSync('bash', ['-ec', family.setup ?? ':'], { stdio: ['ignore', 'ignore', 'inherit'] });
    const own = await measure(bench, bench.fettle, steps);
    const other = bench.reference && (await measure(bench, bench.reference, steps));
    for (const [index, { module, label = module, undo, always }] of steps.entries()) {
      assertSame(`what ${label} changed`, own[index].outcomes, [Boolean(undo || always), Boolean(always)]);
      if (other) assertSame(`what ${label} changed`, own[index].outcomes, other[index].outcomes);
      for (const kind of [(undo || always) && 'changed', !always && 'unchanged'].filter(Boolean)) {
        bench.report(`${label}, ${kind}`, own[index][kind], { 'ansible-core': other?.[index][kind] });
      }
      if (other && !always) ratios.push(other[index].unchanged.seconds / own[index].unchanged.seconds);
    }
  }
  if (ratios.length > 0) console.log(`| The median unchanged step | | ${median(ratios).seconds.toFixed(0)}x |`);
}
