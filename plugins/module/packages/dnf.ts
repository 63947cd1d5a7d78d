import { defineModule, fnmatch, ModuleFailure, type ModuleResult, type TaskContext } from 'fettle/plugin';
import { isUrl, withLocalCopies } from '../shared/downloads.ts';
import { Dnf, type Transaction } from './dnf/dnf.ts';
import { type Args, options } from './dnf/options.ts';
import { describeRows, type Row } from './dnf/transaction.ts';
import { evrOf, matches, nevraOf, parseRange, type Rpm, RpmDatabase } from './rpm/database.ts';
import { compareRpmVersions } from './rpm/version.ts';
import { cleanNames, isGlob, isRpmFile } from './shared/names.ts';

interface Task {
  readonly args: Args;
  readonly context: TaskContext;
  readonly database: RpmDatabase;
}

interface Work {
  /** dnf's commands, each with its packages. One with none is left out; null stands for all packages. */
  readonly commands: readonly (readonly [verb: string, specs: readonly string[] | null])[];
  /** What `results` says of the names that need nothing. */
  readonly notes?: readonly string[];
}

const isGroup = (spec: string) => spec.startsWith('@');

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  if (args.list) {
    const { list } = await import('./dnf/list.ts');
    const dnf = await Dnf.find(args, context);
    return { msg: '', results: await list(cleanNames([args.list]).join(), dnf), rc: dnf.isVersion5 ? 0 : undefined };
  }
  const names = cleanNames(args.name.flatMap((name) => (isUrl(name) ? name : name.split(','))));
  const joined = names.find((name) => /^[\w.+-]+( +[\w.+-]+)+$/.test(name) && !isRpmFile(name));
  if (joined) throw new ModuleFailure(`"${joined}" is several names`, {}, 'give a list, or separate them with commas');
  const state = args.state ?? (args.autoremove ? 'absent' : 'present');
  const task = { args, context, database: new RpmDatabase(context.host, args.installroot) };
  if (args.update_cache && !context.check) {
    const dnf = await Dnf.find(args, context);
    await dnf.query('clean', 'expire-cache');
    if (names.length === 0) await dnf.query('makecache');
  }
  if (args.update_cache && names.length === 0 && !args.autoremove) return { msg: 'Cache updated', rc: 0, results: [] };
  const specs = names.filter((name) => !isRpmFile(name));
  return withLocalCopies(names.filter(isRpmFile), { ...args, suffix: '.rpm' }, context, async (files) => {
    const isRemoval = state === 'absent' || state === 'removed';
    const work = isRemoval ? await planRemoval(specs, files, task) : await planInstallation(specs, files, task);
    return perform(work, task);
  });
}

async function planRemoval(
  specs: readonly string[],
  files: readonly string[],
  { args, database }: Task,
): Promise<Work> {
  const installed = await database.matching(specs.filter((spec) => !isGroup(spec)));
  const inFiles = await Promise.all(files.map((file) => database.compareFile(file)));
  const named = [...installed.values()].flat();
  const doomed = [...named, ...inFiles.flatMap((file) => file.installed)].filter(({ arch }) => arch !== null);
  const kept = (rpm: Rpm) => args.exclude.some((pattern) => matches(rpm, pattern));
  return {
    commands: [
      ['remove', [...doomed.filter((rpm) => !kept(rpm)).map(nevraOf), ...specs.filter(isGroup)]],
      ['autoremove', args.autoremove ? null : []],
    ],
    notes: specs.filter((spec) => installed.get(spec)?.length === 0).map((spec) => `No match for argument: ${spec}`),
  };
}

async function planInstallation(specs: readonly string[], files: readonly string[], task: Task): Promise<Work> {
  const { args, database } = task;
  const isLatest = args.state === 'latest';
  if (isLatest && specs.includes('*')) {
    const { commands, notes } = await planInstallation(
      specs.filter((spec) => spec !== '*'),
      files,
      task,
    );
    return { commands: [...commands.filter(([verb]) => verb === 'install'), ['upgrade', null]], notes };
  }
  const installed = await database.matching(specs.filter((spec) => !isGroup(spec)));
  const isInstalled = (spec: string) => Boolean(installed.get(spec)?.length);
  // Wildcards in a name stand for every package on offer, which only dnf knows.
  const isOpen = (spec: string) =>
    !isInstalled(spec) || (isGlob(spec) && !installed.get(spec)?.some((rpm) => spec.startsWith(`${rpm.name}-`)));
  const missing = args.update_only ? [] : await withoutDowngrades(specs.filter(isOpen).map(spaced), task);
  const upgradable = [...installed].flatMap(([spec, rpms]) =>
    rpms.some((rpm) => matches(rpm, spec)) ? spaced(spec) : rpms.map(({ name }) => name),
  );
  const passedOver = args.update_only ? specs.filter((spec) => !isGroup(spec) && !isInstalled(spec)) : [];
  return {
    commands: [
      ['install', [...missing, ...(await neededFiles(files, task))]],
      ['upgrade', isLatest ? [...upgradable, ...(task.context.check ? [] : specs.filter(isGroup))] : []],
    ],
    notes: passedOver.map((spec) => `Packages providing ${spec} not installed due to update_only specified`),
  };
}

/** dnf understands `name>=1.0` only with spaces. */
function spaced(spec: string): string {
  const { name, operator, version } = parseRange(spec);
  return operator ? `${name} ${operator} ${version}` : spec;
}

/** dnf downgrades without being asked to, while for Ansible a newer version is good enough. */
async function withoutDowngrades(specs: readonly string[], { args, context }: Task): Promise<readonly string[]> {
  if (args.allow_downgrade || !specs.some((spec) => /-\d|[<=]/.test(spec))) return specs;
  const { rows } = await (await Dnf.find(args, context)).transact('install', specs, true);
  const older = rows.filter(({ action }) => action === 'Downgrading');
  const asksFor = (spec: string, { name, evr = '', arch }: Row) =>
    parseRange(spec).name === name ||
    [evr, evr.replace(/^\d+:/, '')].some(
      (version) => fnmatch(`${name}-${version}.${arch}`, `${spec}*`) && spec.startsWith(`${name}-`),
    );
  return specs.filter((spec) => !older.some((row) => asksFor(spec, row)));
}

async function neededFiles(files: readonly string[], { args, database }: Task): Promise<string[]> {
  const compared = await Promise.all(files.map(async (path) => ({ path, ...(await database.compareFile(path)) })));
  const needed = compared.filter(({ rpm, installed }) => {
    const orders = installed.map((other) => compareRpmVersions(evrOf(other), evrOf(rpm)));
    if (orders.length === 0) return !args.update_only;
    return !orders.some((order) => order === 0 || (order > 0 && !args.allow_downgrade));
  });
  return needed.map(({ path }) => path);
}

async function perform({ commands, notes = [] }: Work, { args, context, database }: Task): Promise<ModuleResult> {
  const due = commands.filter(([, specs]) => specs === null || specs.length > 0);
  const nothing = { changed: false, msg: 'Nothing to do', rc: 0 };
  if (due.length === 0) return { ...nothing, results: notes };
  const [dnf, before, { uid }] = await Promise.all([Dnf.find(args, context), database.all(), context.host.platform()]);
  if (uid !== 0 && !args.download_only) {
    throw new ModuleFailure('This command has to be run under the root user.', { results: [] });
  }
  const transactions: Transaction[] = [];
  for (const [index, [verb, specs]] of due.entries()) {
    // Alone, the host could tell neither of an earlier transaction's changes nor that a trial was only declined.
    const isLast = index === due.length - 1 && !context.check && transactions.every(({ rows }) => rows.length === 0);
    transactions.push(await dnf.transact(verb, specs ?? [], context.check, isLast));
  }
  const rows = transactions.flatMap(({ rows }) => rows);
  const said = [
    ...notes,
    ...transactions.flatMap(({ skipped }) => skipped.map((spec) => `No package ${spec} available.`)),
  ];
  // dnf lists a group as being installed or upgraded even when that changes nothing.
  if (rows.every(({ action, evr }) => evr === undefined && /^(Installing|Upgrading)$/.test(action))) {
    return { ...nothing, results: said };
  }
  const msg = context.check ? 'Check mode: No changes made, but would have if not in check mode' : '';
  return { changed: true, msg, rc: 0, results: [...said, ...describeRows(rows, before, args.download_only)] };
}

export default defineModule({
  doc: 'Installs, upgrades and removes RPM packages with dnf, dnf5 or yum.',
  async: 'detaches',
  options,
  supportsCheck: true,
  run,
});
