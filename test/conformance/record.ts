// Records Ansible's answers into case files: jiti test/conformance/record.ts ANSIBLE_BIN FILE...
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { answerRows, normalise, parseCase, parseRows, runScript } from '../support/cases.ts';

const [bin, ...files] = process.argv.slice(2).map((path) => resolve(path));

for (const file of files) {
  const text = readFileSync(file, 'utf8');
  if (file.endsWith('.jsonl')) {
    const rows = parseRows(text);
    const answers = await answerRows(rows, bin);
    writeFileSync(
      file,
      rows.map(({ template, vars }, i) => `${JSON.stringify({ template, vars, ...answers[i] })}\n`).join(''),
    );
  } else {
    const { stdout } = await runScript(parseCase(text), bin);
    writeFileSync(file, `${text.split(/^-- expected --\n/m)[0]}-- expected --\n${normalise(stdout)}`);
  }
}
