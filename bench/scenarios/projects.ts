// Other people's projects, converged, each on a booted host of its own: on loopback, and 50 ms away.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Machine } from '../../test/support/machine.ts';
import { SYSTEMD_HOST_NEEDS } from '../../test/support/systemd-host.ts';
import { closeKeptConnections } from '../fleet.ts';
import { assertSame, recapOf, SYSTEM_PATH } from '../harness.ts';
import { bootProjectHost, checkoutsOf, FAR_MS, FAR_PORT, prepareProjectHost } from '../project-host/index.ts';

export const { packages } = SYSTEMD_HOST_NEEDS;

const PROFILE = join(import.meta.dirname, '../project-host/profile.js');
/** A project may need a few runs to settle, and may then still report the same changes each time. */
const MOST_RUNS_TO_SETTLE = 5;
const DISTANCES = [
  { label: 'loopback', port: 22, delay: 0 },
  { label: `${FAR_MS} ms away`, port: FAR_PORT, delay: FAR_MS / 1000 },
];

const workOf = (project, { label }) => `Project ${basename(project)}, ${label}`;

/** The projects that --rows asks for, each with the checkouts that it lacks. */
function projectsOf({ projects = join(import.meta.dirname, '../projects'), checkouts, rows = '' }) {
  const isMissing = (name) => !checkouts || !existsSync(join(checkouts, name));
  return readdirSync(projects)
    .map((name) => join(projects, name))
    .filter((project) => existsSync(join(project, 'site.yml')))
    .filter((project) => DISTANCES.some((distance) => new RegExp(rows).test(workOf(project, distance))))
    .map((project) => ({
      project,
      missing: checkoutsOf(project)
        .map(([, name]) => name)
        .filter(isMissing),
    }));
}

export async function prepare(flags) {
  for (const { project, missing } of projectsOf(flags)) {
    if (missing.length === 0) await prepareProjectHost(project);
    else console.log(`The project ${basename(project)} is left out, since --checkouts lacks ${missing.join(', ')}.`);
  }
}

/** Runs the project until it has settled, and gives the profile of the last run. */
async function settle(bench, host, options) {
  let previous;
  for (let run = 1; run <= MOST_RUNS_TO_SETTLE; run++) {
    const { output } = await bench.once(host.beside([process.execPath, PROFILE]), options);
    const profile = JSON.parse(output.trimEnd().split('\n').at(-1));
    if (profile.changed === 0 || profile.changed === previous?.changed) return profile;
    previous = profile;
  }
  throw new Error(`the project had not settled after ${MOST_RUNS_TO_SETTLE} runs`);
}

async function measure(bench, project, host) {
  // fettle finds the reference's collections through its programs.
  const env = { ...host.env, PATH: [SYSTEM_PATH, bench.flags.reference ?? []].flat().join(':') };
  const { roundTrips, commands, commandSeconds } = await settle(bench, host, { cwd: host.cwd, env });
  const before = () => closeKeptConnections(new Machine());
  for (const distance of DISTANCES) {
    const work = workOf(project, distance);
    if (!bench.wants(work)) continue;
    const play = (tool) => {
      const argv = host.beside([tool.program('playbook'), 'site.yml', '-e', `ansible_port=${distance.port}`]);
      return bench.median(argv, { cwd: host.cwd, env: { ...tool.env, ...env }, before });
    };
    const own = await play(bench.fettle);
    const others = {};
    const notes = [`${roundTrips} round trips, ${commands} commands`];
    for (const tool of bench.compares(work) ? [bench.mitogen, bench.reference].filter(Boolean) : []) {
      try {
        const timing = await play(tool);
        assertSame(`${tool.name}'s recap`, recapOf(own), recapOf(timing));
        others[tool.name] = timing;
      } catch (error) {
        // Not every tool can run every project, and the other times still count.
        console.error(error.message);
        notes.push(`${tool.name} failed or did something else`);
      }
    }
    // A command may change anything, so the next task cannot start before it has answered.
    const floor = commands > 0 ? { seconds: commandSeconds + commands * distance.delay } : undefined;
    bench.report(work, own, { ...others, 'its commands': floor }, notes.join('; '));
  }
}

export async function run(bench) {
  const { checkouts, keep = bench.folder() } = bench.flags;
  for (const { project } of projectsOf(bench.flags).filter(({ missing }) => missing.length === 0)) {
    const host = await bootProjectHost(project, checkouts, join(keep, basename(project)));
    try {
      await measure(bench, project, host);
    } finally {
      await host.stop();
    }
  }
}
