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
let isCommand = false;
/** A code cache is valid only under the V8 flags that it was made with, so a run does one of these or neither. */
let undertaken: 'save-caches' | 'change-flags' | undefined;

/**
 * Large libraries are in bundles of their own, and the build writes their names as `bundle#entry`. Reading a cache
 * takes time too, so a command that runs little of the code names a smaller `cache` of its own.
 */
export function load(name: string, cache = 'all'): unknown {
  const [bundle = name, entry] = name.split('#');
  if (entry === undefined) return requireInstalled(name);
  const entries = bundles.get(bundle) ?? evaluate(join(__dirname, `${bundle}.bundle.js`), cache);
  bundles.set(bundle, entries);
  isCommand ||= entry === 'cli';
  const exported = entries[entry]?.();
  if (isCommand && entry === 'ssh2/lib/client.js') putOffOptimising();
  return exported;
}

/**
 * A run over SSH is spread over much code that is warm and little that is hot, and V8 would spend a fifth of the run's
 * CPU time on optimising the former. Only Node 20's V8 has this flag. A program that uses the library is left alone.
 */
function putOffOptimising(): void {
  if (undertaken || !process.versions.v8.startsWith('11.3.')) return;
  undertaken = 'change-flags';
  const v8: typeof import('node:v8') = requireInstalled('node:v8');
  v8.setFlagsFromString('--interrupt-budget=1000000');
}

function evaluate(filename: string, cache: string): Entries {
  const cacheFile = `${filename}.${cache}.${process.version}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  // By the end of a run, V8 has compiled the functions that runs use. The build adds those of several runs.
  if ((!cachedData || process.env.FETTLE_EXTEND_CODE_CACHE) && undertaken !== 'change-flags') {
    undertaken = 'save-caches';
    process.once('exit', () => save(script, cacheFile));
  }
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
