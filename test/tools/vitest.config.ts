import { defineConfig } from 'vitest/config';
import usual from '../../vitest.config.ts';

const TEN_MINUTES = 600_000;

export default defineConfig({
  ...usual,
  // The first run of a file installs its tools.
  test: { ...usual.test, include: ['test/tools/**/*.tools.ts'], testTimeout: TEN_MINUTES, hookTimeout: TEN_MINUTES },
});
