import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

const HALF_AN_HOUR = 1_800_000;

export default defineConfig({
  ...usual,
  // The first run installs Wine, and Ansible takes ten seconds or more for each task.
  test: { ...usual.test, include: ['test/wine/*.wine.ts'], testTimeout: HALF_AN_HOUR, hookTimeout: HALF_AN_HOUR },
});
