import { defineStrategy } from 'fettle/plugin';

/** Every host finishes a task before any starts the next. */
const linear = defineStrategy({
  async run(batch) {
    for (let turn = batch.nextInLockstep(); turn; turn = batch.nextInLockstep()) await turn.run();
  },
});

export default { linear, debug: defineStrategy({ ...linear, debugsFailures: true }) };
