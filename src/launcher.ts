// Loads fettle's bundles with V8's code cache. Node 20 has no cache of its own, and compiling would take three
// quarters of a short run. The build turns this file into dist/launcher.cjs, which bin/ and the library start from.
import { isAscii } from 'node:buffer';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { getOrAdd } from './helpers/memoize.ts';

/** What a bundle exports: its entry points, each evaluated when it is first called. */
type Entries = Record<string, () => unknown>;

const bundles = new Map<string, Entries>();
const requireInstalled = createRequire(__filename);
const installed = new Map<string, unknown>();
let isCommand = false;
let tuning: keyof typeof TUNINGS = 'none';
let watch: NodeJS.Timeout | undefined;

/** Flags for Node 20's V8, which alone has them all. */
const TUNINGS = {
  /** V8's own values. */
  none: { 'interrupt-budget': 67_584, 'semi-space-growth-factor': 2, 'heap-growing-percent': 0 },
  /** A short run has much warm code and little hot, and V8 would spend a quarter of its CPU time optimising the former. */
  short: { 'interrupt-budget': 500_000, 'semi-space-growth-factor': 16 },
  /** V8 would let garbage grow to three times what is in use, which doubles the memory that a fleet needs. */
  long: { 'heap-growing-percent': 100 },
} as const;
/** After this much CPU time, optimising pays: other threads do it, and the main one bounds how many hosts are served. */
const SHORT_RUN_MICROSECONDS = 1_000_000;

/**
 * Large libraries are in bundles of their own, and the build writes their names as `bundle#entry`. Reading a cache
 * takes time too, so a command that runs little of the code names a smaller `cache` of its own.
 */
export function load(name: string, cache = 'all'): unknown {
  const [bundle = name, entry] = name.split('#');
  if (entry === undefined) return getOrAdd(installed, name, () => untuned(() => requireInstalled(name)));
  const file = join(__dirname, `${bundle}.bundle.js`);
  const exported = getOrAdd(bundles, bundle, () => untuned(() => evaluate(file, cache)))[entry]?.();
  isCommand ||= entry === 'cli';
  // A local ad-hoc command is over too soon to gain, and a program that uses the library is left alone.
  if (isCommand && cache === 'all' && process.versions.v8.startsWith('11.3.')) watch ??= tuneWhileShort();
  return exported;
}

function tuneWhileShort(): NodeJS.Timeout {
  tune('short');
  return setInterval(() => {
    if (process.cpuUsage().user < SHORT_RUN_MICROSECONDS) return;
    tune('long');
    clearInterval(watch);
  }, 250).unref();
}

function tune(wanted: typeof tuning): void {
  if (wanted === tuning) return;
  tuning = wanted;
  const v8: typeof import('node:v8') = requireInstalled('node:v8');
  const flags = { ...TUNINGS.none, ...TUNINGS[wanted] };
  for (const [flag, value] of Object.entries(flags)) v8.setFlagsFromString(`--${flag}=${value}`);
}

/** A code cache, Node's own too, is valid only under the flags that it was made with. */
function untuned<T>(work: () => T): T {
  const before = tuning;
  tune('none');
  try {
    return work();
  } finally {
    tune(before);
  }
}

function evaluate(filename: string, cache: string): Entries {
  const cacheFile = `${filename}.${cache}.${process.version}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const source = readFileSync(filename);
  // Node keeps long Latin-1 text outside the heap, and need not decode it.
  const script = new Script(source.toString(isAscii(source) ? 'latin1' : 'utf8'), { filename, cachedData });
  // By the end of a run, V8 has compiled the functions that runs use. The build adds those of several runs.
  if (!cachedData || process.env.FETTLE_EXTEND_CODE_CACHE) {
    process.once('exit', () => untuned(() => save(script, cacheFile)));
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
