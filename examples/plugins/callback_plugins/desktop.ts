import { defineCallback, runProgram } from 'fettle/plugin';

export default defineCallback({
  doc: 'Shows a desktop notification when a playbook ends.',
  needsEnabling: true,
  start: ({ settings }) => ({
    async stats({ stats }) {
      const hosts = [...stats.hosts.values()];
      const failed = hosts.filter((host) => host.failed + host.unreachable > 0).length;
      const changed = hosts.filter((host) => host.changed > 0).length;
      const title = failed > 0 ? 'Playbook failed' : 'Playbook finished';
      await runProgram(['notify-send', title, `${changed} changed, ${failed} failed, of ${hosts.length}`], settings);
    },
  }),
});
