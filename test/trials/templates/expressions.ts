// Compares fettle with ansible-core on generated templates. Build first, then:
//   npx jiti test/trials/templates/expressions.ts REFERENCE/bin [COUNT] [SEED] [RECORD_FILE]
// RECORD_FILE gets the templates that the two agree on, with their answers, as in test/template/fixtures.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openProject } from '../../../dist/index.js';
import { FettleError, loadYaml, repr, sourceText } from '../../../dist/plugin.js';
import { generateTemplates, VARIABLES } from './generator.ts';
import { knownDifference } from './known-differences.ts';

const [bin, count = '20000', seed = '1', recordFile] = process.argv.slice(2);
const templates = generateTemplates(Number(seed), Number(count));

function askReference() {
  const script = fileURLToPath(new URL('reference.py', import.meta.url));
  const input = JSON.stringify({ variables: VARIABLES, templates });
  return JSON.parse(execFileSync(join(bin, 'python'), [script], { input, maxBuffer: 1 << 30, stdio: 'pipe' }));
}

const variables = loadYaml({ path: 'variables', text: JSON.stringify(VARIABLES) }, { trusted: true });
const templar = (await openProject()).templar({ get: (name) => variables.get(name), names: () => variables.keys() });

async function askFettle(template) {
  const node = sourceText(template);
  try {
    return { value: repr(await templar.settle(() => templar.render(node))) };
  } catch (error) {
    return error instanceof FettleError ? { error: error.message } : { value: `CRASH ${error.stack}` };
  }
}

const tally = new Map();
const agreed = [];
for (const [index, expected] of askReference().entries()) {
  const template = templates[index];
  const actual = await askFettle(template);
  const same = actual.value === expected.value && `same ${expected.error ? 'failure' : 'value'}`;
  const outcome = same || knownDifference({ template, expected, actual }) || 'UNEXPLAINED';
  tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
  if (same) agreed.push(`${JSON.stringify([template, expected.value ?? null])}\n`);
  if (outcome === 'UNEXPLAINED') console.log(JSON.stringify({ template, expected, actual }));
}
if (recordFile) writeFileSync(recordFile, agreed.join(''));
console.table(Object.fromEntries(tally));
process.exitCode = tally.has('UNEXPLAINED') ? 1 : 0;
