import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { PATIENCE_MS } from './test/support/patience.ts';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^fettle\/(\w+)$/, replacement: source('src/entries/$1.ts') },
      { find: /^fettle$/, replacement: source('src/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'scripts/apply-patches.js',
    setupFiles: 'test/support/pin-version.ts',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: PATIENCE_MS } },
    isolate: false,
    maxWorkers: 2,
    maxConcurrency: 2,
  },
});
