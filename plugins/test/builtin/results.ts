import { type Dict, defineTest, isDict, isList, isTruthy, type Value, wrongType } from 'fettle/plugin';

function taskResult(value: Value): Dict {
  if (isDict(value)) return value;
  throw wrongType("a task's result", value);
}

const has = (result: Value | undefined, key: string) => isDict(result) && isTruthy(result.get(key) ?? false);
const resultTest = (doc: string, run: (result: Dict) => boolean) => defineTest({ doc, input: taskResult, run });

const asyncTest = (key: 'started' | 'finished') =>
  defineTest({
    doc: `Whether an async task has ${key}.`,
    input: taskResult,
    run(result, _args, context) {
      if (result.has(key)) return has(result, key);
      context.warn('not-async-result', `the ${key} test expects the result of an async task`);
      return true;
    },
  });

const failed = resultTest('Whether a task failed.', (result) => has(result, 'failed'));
const succeeded = resultTest('Whether a task did not fail.', (result) => !has(result, 'failed'));
const skipped = resultTest('Whether a task was skipped.', (result) => has(result, 'skipped'));
const changed = resultTest('Whether a task, or any item of its loop, changed something.', (result) => {
  const items = result.get('results');
  return result.has('changed') || !isList(items) ? has(result, 'changed') : items.some((item) => has(item, 'changed'));
});

export default {
  failed,
  failure: failed,
  succeeded,
  success: succeeded,
  successful: succeeded,
  skipped,
  skip: skipped,
  changed,
  change: changed,
  unreachable: resultTest("Whether a task's host could not be reached.", (result) => has(result, 'unreachable')),
  reachable: resultTest("Whether a task's host was reached.", (result) => !has(result, 'unreachable')),
  timedout: resultTest('Whether a task ran out of time.', (result) => has(result.get('timedout'), 'period')),
  started: asyncTest('started'),
  finished: asyncTest('finished'),
};
