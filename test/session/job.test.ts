import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { launchScript } from '../../src/session/job-script.ts';
import { sh } from '../../src/session/script.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';

/** Leaves the steps to the host, and gives what it wrote as the result. */
async function resultOf(steps, forecast, host = localHost()) {
  const file = `${scratch()}/j1`;
  const folder = `${file}.d`;
  const order = { file, folder, dir: `${folder}/1`, unfinished: '{}', limitSeconds: 100, lateMessage: 'late' };
  await host.apply([launchScript({ ...order, steps, forecast, isPolled: false, needsPause: false })]);
  await vi.waitFor(() => expect(existsSync(folder)).toBe(false), { timeout: 60_000, interval: 10 });
  return JSON.parse(readFileSync(file, 'utf8'));
}

test("a job's output reaches its JSON, whatever it holds", async () => {
  const host = localHost();
  const output = fc.string({ unit: fc.constantFrom(...'\0\x01\x1f\x7f\t\r\n\n\\\\"\'/.&n%é😀 ') });
  const property = fc.asyncProperty(output, fc.boolean(), async (text, stripsOutput) => {
    const { stdout } = await resultOf(
      [{ argv: ['cat'], stdin: Buffer.from(text) }],
      { output: 'text', stripsOutput },
      host,
    );
    expect(stdout).toBe(stripsOutput ? text.replace(/[\r\n]+$/, '') : text);
  });
  await fc.assert(property, {
    seed: 1,
    numRuns: 25,
    examples: [
      ['a\\n', true],
      ['\n.\n\n', false],
    ],
  });
});

test('a job runs its steps in order, each with its input, up to the first failure', async () => {
  const cwd = scratch();
  const large = Buffer.alloc(100_000, 'x');
  const steps = [
    sh`cat >a`.withInput(large),
    sh`wc -c <a >b; cat >>b`.withInput(Buffer.from('end')),
    sh`echo no >&2; exit 4`,
    sh`rm b`,
  ];
  expect(await resultOf(steps, { result: { fine: true } }, localHost({ cwd }))).toEqual({
    changed: false,
    failed: true,
    msg: 'no\n',
    rc: 4,
    stdout: '',
    stderr: 'no\n',
  });
  expect(readFileSync(`${cwd}/b`, 'utf8').trim()).toBe('100000\nend');
});

test.each([
  [{ changedIf: '^did' }, 'did it', true],
  [{ changedIf: '^did' }, 'nothing', false],
  [{ unchangedIf: '^nothing' }, 'nothing', false],
])('a job tells a change by %j from "%s"', async (forecast, said, changed) => {
  expect(await resultOf([{ argv: ['echo', said] }], forecast)).toEqual({ changed });
});

test("a job's command has the task's environment", async () => {
  const host = localHost({ environment: { LC_ALL: 'POSIX', WORD: 'a b' } });
  const command = { argv: ['sh', '-c', 'echo "$LC_ALL $WORD $OWN $PWD"'], env: { OWN: "'" }, cwd: '/usr' };
  expect((await resultOf([command], { output: 'text' }, host)).stdout).toBe("POSIX a b ' /usr\n");
});
