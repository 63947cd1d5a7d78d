// What is looked at before a run is resumed, so that a refusal comes before anything has changed.
import { basename } from 'node:path';
import { groupBy } from '../../helpers/group-by.ts';
import { writtenText } from '../../playbook/fields.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import { fnmatch } from '../../values/fnmatch.ts';
import { str } from '../../values/repr.ts';
import type { Run } from '../run/run.ts';
import { GO_BACK_OR_ON } from './cursor.ts';
import { describe, type Prints } from './prints.ts';
import { didWork, type Entry, type Inputs } from './records.ts';
import { listed, refusal, type Sitting } from './sitting.ts';

export function inputsOf(run: Run, playbooks: readonly Playbook[], prints: Prints): Inputs {
  const { limit, slice, startAtTask } = run.options;
  const extraVars = new Map(run.variables.extra.toReversed().flatMap(({ values }) => [...values]));
  return {
    playbooks: playbooks.map(({ name }) => basename(name)),
    // A list of hosts names them itself, and each play checks its own.
    inventory: run.inventory.sources.filter((source) => !source.includes(',')).map((path) => prints.place(path)),
    tags: [...run.tags.only].sort(),
    skipTags: [...run.tags.skip].sort(),
    startAtTask,
    limit: limit || slice ? run.select(['all', 'localhost']) : undefined,
    extraVars: Array.from(extraVars, ([name, value]) => [str(name), prints.digest(value)]),
    key: prints.keyId,
  };
}

export function checkInputs({ history, resume }: Sitting, now: Inputs): void {
  const [first = now, latest = now] = [history.inputs[0], history.inputs.at(-2)];
  const fixed = { playbooks: 'the playbooks', tags: '--tags', skipTags: '--skip-tags', startAtTask: '--start-at-task' };
  for (const [key, name] of Object.entries(fixed) as [keyof typeof fixed, string][]) {
    const [then, today] = [first, now].map((inputs) => [inputs[key] ?? []].flat().join(', ') || 'none');
    const hint = `give the first run's command line again${key === 'startAtTask' ? '; to go back, use --resume-at NAME' : ''}`;
    if (then !== today)
      throw refusal({ summary: `${name} must be as in the first run: ${then}, and not ${today}`, hint });
  }
  const allowed = new Set(first.limit);
  if (first.limit && !now.limit?.every((host) => allowed.has(host))) {
    const summary = `the first run was limited to ${listed(first.limit)}, and this one reaches further`;
    throw refusal({ summary, hint: 'give the same --limit and --slice again, or a narrower limit' });
  }
  if (resume?.anyway) return;
  // Staging and production may well have hosts of the same names.
  const dropped = (latest.inventory ?? []).filter((source) => !now.inventory?.includes(source));
  if (dropped.length > 0) {
    throw refusal({
      summary: `the run had its hosts from ${listed(dropped)}, and this one has another inventory`,
      hint: 'give the same -i again; or, if these are the same machines, use --resume-anyway',
    });
  }
  if (latest.key !== now.key) {
    throw refusal({
      summary:
        "the journal was written with another machine's key, so it cannot tell whether tasks or variables have changed",
      hint: 'give both machines one key (see docs/resume.md); or, if nothing has changed, use --resume-anyway',
    });
  }
  const values = new Map(now.extraVars);
  const changes = latest.extraVars.flatMap(([name, digest]) =>
    values.get(name) === digest ? [] : `${name} ${values.has(name) ? 'has another value' : 'is missing'}`,
  );
  if (changes.length === 0) return;
  throw refusal({
    summary: `the extra variables differ from those that finished tasks had: ${listed(changes)}`,
    hint: 'give the same -e again; or use the new values for the rest with --resume-anyway',
  });
}

export function checkPlays({ history, prints }: Sitting, playbooks: readonly Playbook[]): void {
  const plays = playbooks.flatMap((playbook) => playbook.plays);
  const titles = new Map(plays.map((play) => [play.lineage.id, prints.masked(writtenText(play.name))]));
  const all = new Set(titles.values());
  for (const { id, title } of history.plays) {
    if (titles.get(id) === title || (titles.has(id) && !all.has(title))) continue;
    const summary = `the play "${title}" has been moved or removed since it ran`;
    throw refusal({ summary, hint: 'put it back in its place; new plays can follow those that have run' });
  }
}

/** Takes each host that has not finished its play back to the last time that it ran the task. */
export function rewind(sitting: Sitting, name: string): void {
  const { history, run } = sitting;
  const isNamed = ({ task }: { task?: number }) => {
    const { title, step } = task === undefined ? { title: undefined, step: undefined } : history.printOf(task);
    return title !== undefined && step === undefined && (title === name || fnmatch(title, name));
  };
  const isSelected = new Set(run.select(['all', 'localhost']));
  let isFound = false;
  for (const [host, { isThrough, attempts, entries }] of history.latestTracks()) {
    if (isThrough || (run.options.limit && !isSelected.has(host))) continue;
    const hasStoppedThere = [...attempts.values(), ...(history.reopened.get(host)?.failed ?? [])].some(isNamed);
    for (const { number, tracks } of history.plays.toReversed()) {
      const own = tracks.get(host)?.entries ?? [];
      const at = hasStoppedThere && own === entries ? own.length : own.findLastIndex(isNamed);
      if (at < 0) continue;
      sitting.apply({ type: 'rewind', play: number, host, at });
      isFound = true;
      break;
    }
  }
  if (isFound) return;
  const summary = `no host that is still to finish has come to a task named "${name}"`;
  throw refusal({ summary, hint: "give the task's name as it is written, without its role" });
}

export function checkTasks({ history, prints, resume }: Sitting): void {
  if (resume?.anyway) return;
  const entries = history.plays.flatMap(({ tracks }) => [...tracks.values()].flatMap((track) => track.entries));
  const ran = [...new Set(entries.filter(didWork).flatMap(({ task }) => task ?? []))].map((task) =>
    history.printOf(task),
  );
  const changed = ran.filter((print) => !history.stops.has(print.own) && prints.isSurelyGone(print));
  if (changed.length === 0) return;
  const summary = `tasks that have already run were changed or removed: ${listed(changed.map(describe))}`;
  throw refusal({ summary, hint: GO_BACK_OR_ON });
}

export function checkInterrupted({ history, resume }: Sitting, isHeldBack: (host: string) => boolean): void {
  if (resume?.interrupted) return;
  const begun = [...history.latestTracks()].flatMap(([host, { attempts }]) =>
    [...attempts.values()].flatMap(({ task, items }) =>
      [...items.values()]
        .filter(({ exposure }) => exposure === 'command' && !isHeldBack(host))
        .map(({ index, key }) => ({ task, where: key === '' ? host : `${host} (item ${index + 1})` })),
    ),
  );
  const commands = Array.from(
    groupBy(begun, ({ task }) => describe(history.printOf(task))),
    ([task, places]) => `${task} on ${places.map(({ where }) => where).join(', ')}`,
  );
  if (commands.length === 0) return;
  throw refusal(
    {
      summary: `the run stopped during a command, which may have done all of its work or part, or may still be running: ${commands.join('; ')}`,
      hint: 'look at the hosts; then run it again with --interrupted rerun, or take it as done with --interrupted skip',
    },
    'resume-interrupted',
  );
}

/** A cleanup may have undone what the failed task builds on, which only the user can know. */
export function warnOfAftermath(sitting: Sitting): void {
  const { history } = sitting;
  const hasChanged = ({ outcome }: Entry) => outcome?.flags.includes('changed');
  const turns = [...history.reopened].flatMap(([host, { after }]) =>
    after.filter(hasChanged).flatMap(({ task }) => (task === undefined ? [] : { host, task })),
  );
  if (turns.length === 0) return;
  const tasks = listed(turns.map(({ task }) => `"${history.printOf(task).title}"`));
  sitting.warn({
    code: 'ran-after-failure',
    summary: `these tasks ran after the failure on ${listed(turns.map(({ host }) => host))}, and will run again in their turn: ${tasks}`,
    hint: 'if they undid earlier work, go back to that with --resume-at NAME',
  });
}
