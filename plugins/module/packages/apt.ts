import { applyStage, flagsOf } from 'fettle/internal';
import { defineModule, ModuleFailure, type ModuleResult, sh, type TaskContext } from 'fettle/plugin';
import { aptGet, installFlags, type Outcome } from './apt/apt-get.ts';
import { isBare, readCacheTime, updateCache } from './apt/cache.ts';
import { install, readRecords, remove } from './apt/install.ts';
import { type Args, options } from './apt/options.ts';
import { expandWildcards } from './apt/policy.ts';
import { parseSpec } from './apt/spec.ts';
import { cleanNames } from './shared/names.ts';

type Cache = { cache_updated: boolean; cache_update_time: number };

async function run(given: Args, context: TaskContext): Promise<ModuleResult> {
  const args = { ...given, state: currentState(given.state, context) };
  const names = cleanNames(args.name);
  if (args.state !== 'absent' && names.length < (args.name?.length ?? 0)) {
    throw new ModuleFailure("No package matching '' is available", {}, 'a name is empty; for no packages, give []');
  }
  const upgrade = upgradeOf(args, names);
  const hasWork = names.length > 0 || upgrade !== 'no' || Boolean(args.deb);
  const tidies = args.autoclean || args.autoremove;

  const cleaned = args.clean ? await clean(context) : undefined;
  if (cleaned && !hasWork && !args.update_cache && !tidies) return cleaned;
  if (names.length > 0 && upgrade === 'no') return managePackages(names, args, context);

  const [cache, needsLists] = await Promise.all([
    refreshCache(args, context),
    upgrade !== 'no' && isBare(args, context.host),
  ]);
  if (needsLists && !cache.cache_updated) await updateCache(args, context);
  if (upgrade !== 'no') return upgradeAll(upgrade, args, context);
  if (args.deb) return (await import('./apt/deb-files.ts')).installDebFiles(args.deb, args, context);
  if (tidies) {
    const tidied = await tidy(args, context);
    const changed = tidied.changed || cache.cache_updated || args.clean;
    return { ...tidied, ...(mayUpdateCache(args) && cache), changed };
  }
  if (args.state === 'fixed') return { ...(await aptGet(['--fix-broken', 'install'], args, context)), ...cache };
  if (args.state === 'absent' && !mayUpdateCache(args)) return { changed: false };
  return { changed: cache.cache_updated || args.clean, ...cache };
}

const mayUpdateCache = (args: Args) => args.update_cache || args.cache_valid_time > 0;

function currentState(state: Args['state'], context: TaskContext): Args['state'] {
  if (state !== 'installed' && state !== 'removed') return state;
  const current = state === 'installed' ? 'present' : 'absent';
  context.warn(`apt's state "${state}" is an old name for "${current}".`);
  return current;
}

function upgradeOf({ upgrade, state, deb }: Args, names: readonly string[]): Args['upgrade'] {
  if (upgrade !== 'no' && (names.length > 0 || deb)) {
    throw new ModuleFailure('parameters are mutually exclusive: deb|package|upgrade');
  }
  if (state !== 'latest' || !names.includes('*')) return upgrade;
  if (names.length > 1) throw new ModuleFailure('unable to install additional packages when upgrading all packages');
  return 'yes';
}

/** When nothing needs doing this is one round trip, which the packages' records and the cache's age share. */
async function managePackages(names: readonly string[], args: Args, context: TaskContext): Promise<ModuleResult> {
  const written = names.map(parseSpec);
  const [cache, early] = await Promise.all([refreshCache(args, context), readRecords(context.host, written)]);
  if (args.state === 'build-dep') {
    return { ...(await aptGet([...installFlags(args), 'build-dep', ...names], args, context)), ...cache };
  }
  const specs = await expandWildcards(written, context);
  const records = specs === written ? early : await readRecords(context.host, specs);
  if (args.state === 'absent') return remove(specs, records, args, context);
  return { ...(await install(specs, records, args, context)), ...cache };
}

async function refreshCache(args: Args, context: TaskContext): Promise<Cache> {
  const { host } = context;
  const mayUpdate = mayUpdateCache(args);
  const [before, now] = await Promise.all([readCacheTime(host), mayUpdate ? host.query(sh`exec date +%s`) : '']);
  const isFresh = args.cache_valid_time > 0 && before + args.cache_valid_time >= Number(now);
  if (!mayUpdate || isFresh) return { cache_updated: false, cache_update_time: before };
  if (!(await updateCache(args, context))) return { cache_updated: true, cache_update_time: before };
  const after = await readCacheTime(host);
  return { cache_updated: after !== before, cache_update_time: after };
}

/** As in Ansible, cleaning always counts as a change. */
async function clean(context: TaskContext): Promise<Outcome> {
  await applyStage({ steps: [sh`apt-get clean`] }, context);
  return { changed: true, msg: '', stdout: '', stderr: '' };
}

async function upgradeAll(mode: Args['upgrade'], args: Args, context: TaskContext): Promise<Outcome> {
  const verb = mode === 'dist' || mode === 'full' ? ['dist-upgrade'] : ['upgrade', '--with-new-pkgs'];
  const outcome = await aptGet([...installFlags(args), ...verb], args, context);
  return { ...outcome, msg: outcome.stdout };
}

async function tidy(args: Args, context: TaskContext): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  const autoremove = [...flagsOf({ '--purge': args.purge }), 'autoremove'];
  if (args.autoremove) outcomes.push(await aptGet(autoremove, args, context, { isLast: !args.autoclean }));
  if (args.autoclean) outcomes.push(await aptGet(['autoclean'], args, context));
  return {
    changed: outcomes.some(({ changed }) => changed),
    stdout: outcomes.map(({ stdout }) => stdout).join(''),
    stderr: outcomes.map(({ stderr }) => stderr).join(''),
  };
}

export default defineModule({
  doc: 'Installs, upgrades and removes Debian packages.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  run,
});
