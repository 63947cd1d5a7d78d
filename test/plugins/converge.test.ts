import { readdirSync } from 'node:fs';
import { applyStage, concluded } from 'fettle/internal';
import { defineModule, defineOptions, sh } from 'fettle/plugin';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { runTask } from '../support/module.ts';

const deciding = (decision) =>
  defineModule({ doc: '', options: defineOptions({}), read: async () => undefined, decide: () => decision });

/** The result, and the files that the module left. */
async function outcomeOf(module, check) {
  const folder = scratch({});
  const result = await runTask(module, {}, { host: localHost({ cwd: folder }), check, diff: true });
  return { ...result, files: readdirSync(folder).sort() };
}

const prepare = (host) => host.apply([sh`touch prepared`]);

test("check mode reports a plan's dry run, and neither prepares nor finishes it", async () => {
  const module = deciding({
    prepare,
    steps: [sh`[ -e prepared ] && touch made`],
    after: 'made',
    result: { msg: 'real' },
    diff: { prepared: 'made' },
    dryRun: { result: { msg: 'dry' } },
    finish: () => ({ isFinished: true }),
  });
  const common = { changed: true, diffs: [{ prepared: 'made' }] };
  expect(await outcomeOf(module, true)).toEqual({ ...common, msg: 'dry', files: [] });
  expect(await outcomeOf(module, false)).toEqual({
    ...common,
    msg: 'real',
    isFinished: true,
    files: ['made', 'prepared'],
  });
});

test("a program's reply leads to the next decision, and check mode runs only dry runs", async () => {
  const attempt = (line, judge) => ({ command: { argv: ['sh', '-c', line] }, judge });
  const report = ({ rc }) => concluded({ changed: true, rc }, { prepared: 'second' });
  const second = { ...attempt('touch second; exit 3', report), dryRun: attempt('exit 4', report) };
  const module = deciding({ ...attempt('touch first', () => second), prepare, dryRun: { outcome: second } });
  const common = { changed: true, diffs: [{ prepared: 'second' }] };
  expect(await outcomeOf(module, true)).toEqual({ ...common, rc: 4, files: [] });
  expect(await outcomeOf(module, false)).toEqual({ ...common, rc: 3, files: ['first', 'prepared', 'second'] });
});

test('a stage says whether check mode held it back', async () => {
  const run = async (_, context) => ({
    empty: await applyStage({ steps: [] }, context),
    full: await applyStage({ steps: [sh`touch made`] }, context),
  });
  const module = defineModule({ doc: '', options: defineOptions({}), supportsCheck: true, run });
  expect(await outcomeOf(module, true)).toMatchObject({ empty: true, full: false, files: [] });
  expect(await outcomeOf(module, false)).toMatchObject({ empty: true, full: true, files: ['made'] });
});
