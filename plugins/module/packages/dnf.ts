import { concluded, type Decision } from 'fettle/internal';
import { converge, defineModule, ModuleFailure, type ModuleResult, type TaskContext } from 'fettle/plugin';
import { isUrl, withLocalCopies } from '../shared/downloads.ts';
import { Dnf, type Transaction } from './dnf/dnf.ts';
import { type Args, options } from './dnf/options.ts';
import { describeRows } from './dnf/transaction.ts';
import { isEverything, isGroup, mayDowngrade, type Records, type Work, workOf } from './dnf/work.ts';
import { type Rpm, RpmDatabase } from './rpm/database.ts';
import { cleanNames, isRpmFile } from './shared/names.ts';

interface State {
  readonly records: Records;
  /** Looked for only when there is something for it to do. */
  readonly dnf?: Dnf;
  /** Every installed package, likewise. */
  readonly before: readonly Rpm[];
  readonly uid?: number;
}

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  if (args.list) {
    const { list } = await import('./dnf/list.ts');
    const dnf = await Dnf.find(args, context);
    return { msg: '', results: await list(cleanNames([args.list]).join(), dnf), rc: dnf.isVersion5 ? 0 : undefined };
  }
  const names = cleanNames(args.name.flatMap((name) => (isUrl(name) ? name : name.split(','))));
  const joined = names.find((name) => /^[\w.+-]+( +[\w.+-]+)+$/.test(name) && !isRpmFile(name));
  if (joined) throw new ModuleFailure(`"${joined}" is several names`, {}, 'give a list, or separate them with commas');
  const specs = names.filter((name) => !isRpmFile(name));
  return withLocalCopies(names.filter(isRpmFile), { ...args, suffix: '.rpm' }, context, (paths) =>
    converge({ read: () => read(specs, paths, args, context), decide }, args, context),
  );
}

async function read(specs: string[], paths: string[], args: Args, context: TaskContext): Promise<State> {
  const database = new RpmDatabase(context.host, args.installroot);
  const [installed, files, found] = await Promise.all([
    database.matching(specs.filter((spec) => !isGroup(spec) && !isEverything(spec, args))),
    Promise.all(paths.map(async (path) => ({ path, ...(await database.compareFile(path)) }))),
    args.update_cache ? Dnf.find(args, context) : undefined,
  ]);
  const records = { specs, installed, files };
  if (workOf(records, args).requests.length === 0) return { records, dnf: found, before: [] };
  const [dnf, before, { uid }] = await Promise.all([
    found ?? Dnf.find(args, context),
    database.all(),
    context.host.platform(),
  ]);
  return { records, dnf, before, uid };
}

function decide(state: State, args: Args): Decision {
  const { records, dnf } = state;
  const planWork = (trial?: Transaction) => planRequests(workOf(records, args, trial?.rows), [], state, args);
  if (!dnf) return planWork();
  const isBare = records.specs.length + records.files.length === 0;
  const doubtful = mayDowngrade(records, args);
  const work = () => {
    if (args.update_cache && isBare && !args.autoremove) return concluded({ msg: 'Cache updated', rc: 0, results: [] });
    return doubtful.length > 0 ? dnf.planTrial({ verb: 'install', specs: doubtful }, planWork) : planWork();
  };
  if (!args.update_cache) return work();
  return dnf.planUpkeep(['clean', 'expire-cache'], isBare ? () => dnf.planUpkeep(['makecache'], work) : work);
}

/** The first request that has no transaction among those `done`, and through it the rest. */
function planRequests(work: Work, done: readonly Transaction[], state: State, args: Args): Decision {
  const { dnf, uid, before } = state;
  const [request, ...later] = work.requests.slice(done.length);
  if (!request || !dnf) return concluded(resultOf(done, work.notes, before, args));
  if (uid !== 0 && !args.download_only) {
    throw new ModuleFailure('This command has to be run under the root user.', { results: [] });
  }
  // Alone, the host could not tell of an earlier transaction's changes.
  const isLast = later.length === 0 && done.every(({ rows }) => rows.length === 0);
  return dnf.planTransaction(request, isLast, (transaction) => planRequests(work, [...done, transaction], state, args));
}

function resultOf(
  done: readonly Transaction[],
  notes: readonly string[],
  before: readonly Rpm[],
  args: Args,
): ModuleResult {
  const rows = done.flatMap(({ rows }) => rows);
  const said = [...notes, ...done.flatMap(({ skipped }) => skipped.map((spec) => `No package ${spec} available.`))];
  // dnf lists a group as being installed or upgraded even when that changes nothing.
  if (rows.every(({ action, evr }) => evr === undefined && /^(Installing|Upgrading)$/.test(action))) {
    return { msg: 'Nothing to do', rc: 0, results: said };
  }
  const msg = done[0]?.isTrial ? 'Check mode: No changes made, but would have if not in check mode' : '';
  return { changed: true, msg, rc: 0, results: [...said, ...describeRows(rows, before, args.download_only)] };
}

export default defineModule({
  doc: 'Installs, upgrades and removes RPM packages with dnf, dnf5 or yum.',
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  run,
});
