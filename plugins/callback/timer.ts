import { defineCallback } from 'fettle/plugin';

export default defineCallback({
  doc: 'Adds the time that the run took to the recap.',
  start({ display }) {
    const start = Date.now();
    return {
      stats() {
        const seconds = Math.floor((Date.now() - start) / 1000);
        const [days, hours, minutes] = [seconds / 86_400, (seconds / 3600) % 24, (seconds / 60) % 60].map(Math.floor);
        display.banner('PLAYBOOK RECAP');
        display.print(
          `Playbook run took ${days} days, ${hours} hours, ${minutes} minutes, ${seconds % 60} seconds\n\n`,
        );
      },
    };
  },
});
