import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { answerRows, normalise, parseCase, parseRows, runScript } from '../support/cases.ts';
import { describeWith } from '../support/packages.ts';

const HERE = import.meta.dirname;
const TOOLS = ['jq', 'git', 'rsync', 'zip', 'unzip', 'xz-utils', 'python3', 'acl', 'curl'];
const SYSTEM_TOOLS = [...TOOLS, 'sudo', 'cron', 'gpg', 'iproute2'];

const names = readdirSync(HERE, { recursive: true }).sort();
const cases = names
  .filter((name) => name.endsWith('.case'))
  .map((name) => ({ name, ...parseCase(readFileSync(join(HERE, name), 'utf8')) }));

function check(chosen) {
  for (const { name, expected, ...run } of chosen) {
    test.concurrent(name, async ({ expect }) => {
      const { stdout, stderr } = await runScript(run);
      expect(normalise(stdout), stderr).toBe(expected);
    });
  }
}

describeWith({ packages: TOOLS }, "Ansible's answers", () => {
  check(cases.filter(({ throwaway }) => !throwaway));

  for (const name of names.filter((name) => name.endsWith('.jsonl'))) {
    test.concurrent(name, async ({ expect }) => {
      const rows = parseRows(readFileSync(join(HERE, name), 'utf8'));
      const answers = await answerRows(rows);
      expect(rows.map(({ template, vars }, i) => ({ template, vars, ...answers[i] }))).toEqual(rows);
    });
  }
});

describeWith({ root: true, packages: SYSTEM_TOOLS }, "Ansible's answers, as root on a throwaway system", () => {
  check(cases.filter(({ throwaway }) => throwaway));
});
