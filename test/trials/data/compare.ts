// Puts the same questions to the built fettle and to Ansible's Python, and prints where they differ.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openProject } from '../../../dist/index.js';
import * as fettle from '../../../dist/plugin.js';

const project = await openProject();

function render(expression, variables) {
  const known = fettle.parseJson(variables);
  const templar = project.templar({ get: (name) => known.get(name), names: () => known.keys() });
  const template = new fettle.Template(`{% set result = ${expression} %}{{ [result] | string }}`);
  return templar.settle(() => templar.render(template));
}

function regex(pattern, text) {
  const compiled = fettle.compileRegex(pattern);
  const found = compiled.search(text)?.text ?? null;
  return [compiled.sub('<\\g<0>>', text), found, Boolean(compiled.match(text)), Boolean(compiled.fullmatch(text))];
}

function keyValues(text, only) {
  const { options, rest } = fettle.parseKeyValues(text, { only });
  if (rest !== undefined) options.set('_raw_params', rest);
  return [...options].map(fettle.tuple).sort((a, b) => fettle.compare(a, b));
}

/** As Ansible prints loaded data, where a template is a string. */
function loaded(value) {
  if (value instanceof fettle.Template) return value.source;
  if (value instanceof fettle.Vaulted) {
    return new fettle.Template(`EncryptedString(ciphertext=${fettle.repr(value.source)})`);
  }
  if (fettle.isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, loaded(item)]));
  return fettle.isList(value) ? value.map(loaded) : value;
}

const KINDS = {
  render,
  regex,
  yaml: (text) => loaded(fettle.loadYaml({ path: 'input', text }, { trusted: true })),
  'key-value': (text) => keyValues(text),
  command: (text) => keyValues(text, fettle.COMMAND_OPTIONS),
  shlex: (text, comments) => fettle.shellSplit(text, { comments }),
  fnmatch: fettle.fnmatch,
  literal: fettle.parsePythonLiteral,
  json: fettle.parseJson,
};

async function answer([kind, ...args]) {
  try {
    const result = await KINDS[kind](...args);
    return result === undefined ? null : fettle.repr(result);
  } catch (error) {
    return error instanceof fettle.FettleError ? null : `CRASH ${error.stack}`;
  }
}

/** The questions that got different answers. What only Ansible refuses is counted, but is no difference. */
export async function compare(name, questions, ansibleBin) {
  const script = fileURLToPath(new URL('ask.py', import.meta.url));
  const options = { input: JSON.stringify(questions), maxBuffer: 1 << 30, stdio: ['pipe', 'pipe', 'ignore'] };
  const answers = JSON.parse(execFileSync(join(ansibleBin, 'python'), [script], options));
  const differences = [];
  let [refused, lenient] = [0, 0];
  for (const [index, question] of questions.entries()) {
    const [expected, actual] = [answers[index], await answer(question)];
    if (expected === null && actual === null) refused++;
    else if (expected === null && !actual.startsWith('CRASH')) lenient++;
    else if (actual !== expected) differences.push({ index, question, expected, actual });
  }
  console.log(
    `${name}: ${questions.length} compared, ${differences.length} differ, ${refused} refused by both, ${lenient} by Ansible alone`,
  );
  if (differences.length > 0) process.exitCode = 1;
  return differences;
}
