import { defineCallback } from 'fettle/plugin';
import { Profile } from './shared/profile.ts';

export default defineCallback({
  doc: 'Shows the time under each banner, and the time of each role after the recap.',
  start({ display, settings }) {
    const profile = new Profile(display);
    return {
      'task-start'({ task }) {
        const name = task.role ?? task.action;
        const line = profile.lap({ account: name, name, task });
        if (!settings.profileRolesSummaryOnly) display.print(line);
      },
      stats() {
        display.banner('ROLES RECAP');
        display.print(profile.lap());
        display.print(profile.filled('', '='));
        const costs = profile.costs.sort((a, b) => b.milliseconds - a.milliseconds);
        for (const { name, milliseconds } of costs) display.print(profile.row(name, milliseconds));
        display.print(profile.filled('', '~'));
        display.print(
          profile.row(
            'total',
            costs.reduce((sum, cost) => sum + cost.milliseconds, 0),
          ),
        );
      },
    };
  },
});
