import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { STOPS, trial } from '../trials/resume/trial.ts';

test.each(STOPS.map((stop, seed) => [stop, seed]))('a generated play survives a stop by %s', async (stop, seed) => {
  expect(await trial(seed, scratch())).toContain(stop);
});
