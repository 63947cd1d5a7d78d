// Checks that fettle compiles every template of the `ansible` distribution that Jinja2 parses:
//   npx jiti test/trials/templates/corpus.ts REFERENCE/bin
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FettleError } from '../../../src/diagnostics/diagnostic.ts';
import { checkSyntax } from '../../../src/template/inspect.ts';
import { Expression, Template } from '../../../src/values/deferred.ts';

const script = fileURLToPath(new URL('corpus.py', import.meta.url));
const corpus = JSON.parse(execFileSync(join(process.argv[2], 'python'), [script], { maxBuffer: 1 << 30 }));

function problemWith({ kind, source }) {
  try {
    checkSyntax(
      kind === 'file' ? { path: 'file', text: source } : new (kind === 'template' ? Template : Expression)(source),
    );
  } catch (error) {
    if (error instanceof FettleError) return error.message;
    throw error;
  }
}

const tally = {};
for (const entry of corpus) {
  const problem = problemWith(entry);
  const outcome =
    entry.parses === !problem
      ? problem
        ? 'both refuse'
        : 'both parse'
      : problem
        ? 'ONLY JINJA2 PARSES'
        : 'only fettle parses';
  tally[outcome] ??= { file: 0, template: 0, expression: 0 };
  tally[outcome][entry.kind]++;
  if (entry.parses !== !problem) console.log(`${outcome}: ${problem ?? ''}\n${entry.source.slice(0, 300)}\n`);
}
console.table(tally);
process.exitCode = tally['ONLY JINJA2 PARSES'] ? 1 : 0;
