import type { Settings } from 'fettle/internal';
import { defineCallback } from 'fettle/plugin';
import { type Cost, Profile } from './shared/profile.ts';
import { pathOf } from './shared/recorder.ts';

function ranked(costs: Cost[], { profileTasksSortOrder: order, profileTasksOutputLimit: limit }: Settings): Cost[] {
  const direction = { descending: -1, ascending: 1, none: 0 }[order];
  costs.sort((a, b) => direction * (a.milliseconds - b.milliseconds));
  return limit === 'all' ? costs : costs.slice(0, Number(limit));
}

export default defineCallback({
  doc: 'Shows the time under each banner, and the slowest tasks after the recap.',
  start({ display, settings }) {
    const profile = new Profile(display);
    return {
      'task-start'({ task }) {
        const line = profile.lap({ account: task.id, name: task.name, task });
        if (!settings.profileTasksSummaryOnly) display.print(line);
      },
      stats() {
        display.banner('TASKS RECAP');
        display.print(profile.lap());
        display.print(profile.filled('', '='));
        for (const { name, task, milliseconds } of ranked(profile.costs, settings)) {
          display.print(profile.row(name, milliseconds));
          if (settings.verbosity > 1) display.print(`${pathOf(task)} `.padEnd(display.columns, '-'));
        }
      },
    };
  },
});
