// Reads the type declarations that the package ships. tsc writes them in one regular form, so patterns can take them apart.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');

/** A comment, if there is one, and everything up to the next line that starts a statement. */
const DECLARATION =
  /^(?:\/\*\*((?:(?!\*\/).)*)\*\/\n)?(?:export )?(?:declare )?((?:abstract )?(interface|type|class|function|const) (\w+).*?)\n(?=[a-z/]|(?!.))/gms;
const IMPORT = /^(?:import|export) (?:type )?\{([^}]*)\} from '(\.[^']*)'/gm;

export const namesIn = (list) => list.match(/\w+(?=\s*(?:,|$))/g) ?? [];

function emit() {
  const folder = mkdtempSync(join(tmpdir(), 'fettle-types-'));
  try {
    execFileSync('node_modules/.bin/tsc', ['-p', 'tsconfig.types.json', '--outDir', folder], {
      cwd: ROOT,
      stdio: 'inherit',
    });
    const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.d.ts'));
    return new Map(files.map((file) => [file.replace(/\.d\.ts$/, '.ts'), readFileSync(join(folder, file), 'utf8')]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const proseOf = (comment = '') => comment.replace(/^ *\* ?/gm, '').trim();

const tidy = (code) =>
  code
    .replace(/^ +(#private;|(private|protected) .*)\n/gm, '')
    .replace(/^ +constructor\(.*?\);\n/gms, (parameters) =>
      parameters.replace(/ ?\n +\/\*\*.*?\*\/\n */g, ' ').replace('( ', '('),
    )
    .replace(/import\("[^"]*"\)\./g, '')
    .replace(/^(?: {4})+/gm, (indent) => indent.slice(indent.length / 2));

function parse(file, text) {
  const own = new Map();
  for (const [, comment, code, kind, name] of text.matchAll(DECLARATION)) {
    // Overloads are one declaration.
    const earlier = own.get(name);
    if (earlier) earlier.code += `\n${tidy(code)}`;
    else own.set(name, { file, name, kind, doc: proseOf(comment), code: tidy(code) });
  }
  const imported = Array.from(text.matchAll(IMPORT), ([, list, path]) =>
    namesIn(list).map((name) => [name, join(dirname(file), path)]),
  );
  return { own, imported: new Map(imported.flat()) };
}

/** Gives a function that finds what a name means in a source file. Node's and the language's own names give undefined. */
export function loadDeclarations() {
  const files = new Map(Array.from(emit(), ([file, text]) => [file, parse(file, text)]));
  return function find(file, name) {
    const { own, imported } = files.get(file);
    return own.get(name) ?? (imported.has(name) ? find(imported.get(name), name) : undefined);
  };
}
