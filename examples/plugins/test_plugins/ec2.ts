import { defineTest, expectDict, toPlain } from 'fettle/plugin';

/** `instance is ec2_running`. Modules give an instance's state as a word, or as a dict with a name. */
export const ec2_running = defineTest({
  input: expectDict,
  run(instance) {
    const { state } = toPlain(instance);
    return state === 'running' || Object(state).name === 'running';
  },
});
