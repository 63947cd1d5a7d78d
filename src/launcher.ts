// Loads fettle's bundles with V8's code cache. Node 20 has no cache of its own, and compiling would take three
// quarters of a short run. The build turns this file into dist/launcher.cjs, which bin/ and the library start from.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** What a bundle exports: its entry points, each evaluated when it is first called. */
type Entries = Record<string, () => unknown>;

const bundles = new Map<string, Entries>();
const requireInstalled = createRequire(__filename);

/** Large libraries are in bundles of their own, and the build writes their names as `bundle#entry`. */
export function load(name: string): unknown {
  const [bundle = name, entry] = name.split('#');
  if (entry === undefined) return requireInstalled(name);
  const entries = bundles.get(bundle) ?? evaluate(join(__dirname, `${bundle}.bundle.js`));
  bundles.set(bundle, entries);
  return entries[entry]?.();
}

function evaluate(filename: string): Entries {
  const cacheFile = `${filename}.${process.version}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  // By the end of a run, V8 has compiled the functions that runs use. The build adds those of several runs.
  if (!cachedData || process.env.FETTLE_EXTEND_CODE_CACHE) process.once('exit', () => save(script, cacheFile));
  const module = { exports: {} };
  script.runInThisContext()(module, load, filename, __dirname);
  return module.exports;
}

/** The cache lies beside the code, so whoever can change one could already change the other. */
function save(script: Script, file: string): void {
  const temporary = `${file}.${process.pid}`;
  try {
    writeFileSync(temporary, '', { mode: 0o644 });
    writeFileSync(temporary, script.createCachedData());
    renameSync(temporary, file);
  } catch {
    // An installation that this user cannot write to only starts more slowly.
  }
}
