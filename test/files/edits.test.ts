// Random files and arguments, with what ansible-core 2.20.3 made of them.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRows } from '../support/cases.ts';
import { moduleNamed } from './support.ts';

const rows = parseRows(readFileSync(new URL('fixtures/edits.jsonl', import.meta.url), 'utf8'));
const FILE = {
  platform: { umask: 0o22, cwd: '/', tools: 'gnu', env: new Map() },
  path: '/f',
  realPath: '/f',
  status: { type: 'file', mode: 0o644 },
};

test.each(['lineinfile', 'blockinfile', 'replace', 'ini_file'])('%s edits as Ansible does', async (name) => {
  const module = await moduleNamed(name);
  const own = rows.filter((row) => row.module === name);
  const answers = own.map((row) => {
    const plan = module.decide(
      { ...FILE, content: Buffer.from(row.before) },
      module.options.parse({ path: '/f', ...row.args }),
    );
    return {
      ...row,
      after: plan.steps.length > 0 ? String(plan.steps[0].input ?? '') : row.before,
      msg: plan.result.msg,
    };
  });
  expect(own.length).toBeGreaterThan(0);
  expect(answers).toEqual(own);
});
