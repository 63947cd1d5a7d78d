import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { REPOSITORY, scratch } from '../support/cli.ts';
import { bootVm } from '../support/vm.ts';
import { play } from './labels.ts';

export const FETTLE = join(REPOSITORY, 'bin/fettle-playbook.js');

/** A VM for the tests of one suite, which run in order. `run(...tasks)` gives each task's result. */
export function useVm() {
  const vm = {
    async run(...tasks) {
      const playbook = JSON.stringify([{ hosts: 'vm', gather_facts: false, ignore_errors: true, tasks }]);
      const ran = await play(vm, FETTLE, join(scratch({ 'site.yml': playbook }), 'site.yml'));
      return ran.map(({ hosts }) => hosts.vm);
    },
    /** Runs a task in check mode, for real and again. Gives `changed` of each, or the message if it failed. */
    async thrice(task) {
      const results = await vm.run({ ...task, check_mode: true }, task, task);
      return results.map(({ changed, failed, unreachable, msg }) => (failed || unreachable ? msg : changed));
    },
  };
  beforeAll(async () => {
    Object.assign(vm, await bootVm());
  });
  afterAll(() => vm.stop?.());
  return vm;
}

/** What `thrice` gives for a task that makes one change. */
export const CONVERGES = [true, true, false];
