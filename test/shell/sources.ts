// Finds all the project's shell code: its scripts, and each `sh` template in the source.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAst } from 'vitest/node';
import { REPOSITORY } from '../support/cli.ts';

const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

export const projectFiles = () =>
  execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], { cwd: REPOSITORY, encoding: 'utf8' })
    .split('\n')
    .filter((path) => path && existsSync(join(REPOSITORY, path)));

export const isShipped = (path) => /^(src|plugins)\//.test(path);

/** Each is { path, line, code }. */
export function shellScripts() {
  return projectFiles()
    .filter((path) => path.endsWith('.sh') || (!/\.\w+$/.test(path) && /^#!.*\b(ba)?sh\b/.test(read(path))))
    .map((path) => ({ path, line: 1, code: read(path) }));
}

function* nodesOf(node) {
  if (node === null || typeof node !== 'object') return;
  yield node;
  for (const child of Object.values(node)) yield* nodesOf(child);
}

const isTemplate = (node) => node.type === 'TaggedTemplateExpression' && node.tag.name === 'sh';

/** Each value in a template becomes a variable of its own: one word, of which ShellCheck knows nothing. */
function codeOf({ quasi }, known = new Map()) {
  const valueAt = (value, i) => (known.has(value?.name) ? codeOf(known.get(value.name), known) : `"\${_${i}}"`);
  return quasi.quasis
    .map(
      ({ value, tail }, i) => value.raw.replace(/\\(\$\{|`)/g, '$1') + (tail ? '' : valueAt(quasi.expressions[i], i)),
    )
    .join('');
}

/**
 * Each is { path, line, code }. `whole` is the code with the templates of the same file that it names put in, and
 * `excused` is what a `// shellcheck disable=` comment on the line above lists.
 */
export function shellTemplates() {
  const files = projectFiles().filter((path) => isShipped(path) && path.endsWith('.ts') && read(path).includes('sh`'));
  return files.flatMap((path) => {
    const source = read(path);
    const program = parseAst(source, { lang: 'ts' });
    const named = program.body
      .flatMap((node) => (node.declaration ?? node).declarations ?? [])
      .filter(({ init }) => init && isTemplate(init));
    const known = new Map(named.map(({ id, init }) => [id.name, init]));
    return [...nodesOf(program)].filter(isTemplate).map((node) => {
      const before = source.slice(0, node.start).split('\n');
      const excused = /\/\/ shellcheck disable=(\S+)/.exec(before.at(-2))?.[1].split(',') ?? [];
      return { path, line: before.length, code: codeOf(node), whole: codeOf(node, known), excused };
    });
  });
}
