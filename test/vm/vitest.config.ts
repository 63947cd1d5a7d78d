import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

const AN_HOUR = 3_600_000;

export default defineConfig({
  ...usual,
  // One VM at a time.
  test: { include: ['test/vm/*.vm.ts'], testTimeout: AN_HOUR, hookTimeout: AN_HOUR, fileParallelism: false },
});
