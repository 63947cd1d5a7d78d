import { applyStage, flagsOf } from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, sh, type TaskContext } from 'fettle/plugin';
import { isGlob } from '../shared/names.ts';
import { queryAptCache } from './apt-cache.ts';
import { aptGet, installFlags, type Outcome } from './apt-get.ts';
import { isBare, updateCache } from './cache.ts';
import { DpkgDatabase, isInstalled, isUnpacked } from './dpkg.ts';
import type { Args } from './options.ts';
import { type AskApt, type Policy, readPolicies } from './policy.ts';
import { allowsVersion, type Spec, withoutArchitecture } from './spec.ts';
import { compareDebVersions } from './version.ts';

/** What dpkg and apt have on record about the task's packages. */
export interface Records {
  readonly database: DpkgDatabase;
  /** Those that came as a dependency, which autoremove may take away. */
  readonly automatic: readonly string[];
}

export async function readRecords(host: ReadOnlyHost, specs: readonly Spec[]): Promise<Records> {
  const names = specs.map(({ name }) => name);
  const patterns = names.flatMap((name) => ['-e', `Package: ${withoutArchitecture(name)}`]);
  const [database, marks] = await Promise.all([
    DpkgDatabase.read(host, names),
    host.probe(sh`exec grep -sxF -A2 ${patterns} /var/lib/apt/extended_states`),
  ]);
  const stanzas = marks.stdout.matchAll(/^Package: (.*)\nArchitecture: (.*)\nAuto-Installed: 1$/gm);
  return { database, automatic: Array.from(stanzas, ([, name, arch]) => database.shortName(`${name}:${arch}`)) };
}

export async function install(specs: readonly Spec[], records: Records, args: Args, context: TaskContext) {
  const { database } = records;
  const open = specs.filter((spec) => wantsNewest(spec, args) || !isSatisfied(spec, database));
  // Asking apt is slow, so it is not done ahead for a task that is about to install something anyway.
  const mayBeDone = args.only_upgrade || open.every((spec) => isSatisfied(spec, database));
  if (!mayBeDone || args.state === 'fixed') context.inTurnOnly();
  const ask: AskApt = (script) => (mayBeDone ? queryAptCache(script, context) : context.host.query(script));
  const targets = open.length > 0 ? await chooseTargets(open, ask, args, context) : [];
  const flags = flagsOf({ '--only-upgrade': args.only_upgrade, '--fix-broken': args.state === 'fixed' });
  const mark = () => markAsAsked(specs, records, context);
  // A host that is left alone with apt-get does nothing after it.
  if (context.async === 'unattended') await mark();
  const outcome: Outcome =
    targets.length > 0 || (args.state === 'fixed' && (await isBroken(context.host)))
      ? await aptGet([...installFlags(args), ...flags, 'install', ...targets], args, context)
      : { changed: false };
  if (context.async !== 'unattended') await mark();
  return outcome;
}

/** As in Ansible, a package that is asked for stops being a mere dependency, and that does not count as a change. */
async function markAsAsked(specs: readonly Spec[], { database, automatic }: Records, context: TaskContext) {
  const asked = specs.map(({ name }) => database.shortName(name)).filter((name) => automatic.includes(name));
  if (asked.length === 0 || (await context.host.platform()).uid !== 0) return;
  await applyStage({ steps: [sh`apt-mark manual ${asked}`], isUpkeep: true }, context);
}

/** As in Ansible, a version with wildcards stands for the newest that matches, even for present. */
const wantsNewest = ({ version = '' }: Spec, { state }: Args) => state === 'latest' || isGlob(version);

const isBroken = async (host: ReadOnlyHost) =>
  (await host.probe(sh`apt-get -qq --simulate check && [ -z "$(dpkg --audit)" ]`)).rc !== 0;

function isSatisfied(spec: Spec, database: DpkgDatabase): boolean {
  const version = database.installedVersion(spec.name);
  return version !== undefined && allowsVersion(spec, version);
}

async function chooseTargets(specs: readonly Spec[], ask: AskApt, args: Args, context: TaskContext): Promise<string[]> {
  const { host } = context;
  const names = specs.map(({ name }) => name);
  const read = () => readPolicies(ask, names, args.default_release);
  const [known, database, needsLists] = await Promise.all([read(), DpkgDatabase.read(host), isBare(args, host)]);
  const policies = needsLists && (await updateCache(args, context)) ? await read() : known;
  return specs.flatMap((spec) => {
    // apt would take an unknown name for a regular expression, and install whatever matches.
    const policy = policies.get(database.shortName(spec.name));
    if (!policy) throw new ModuleFailure(`No package matching '${spec.name}' is available`);
    return targetsOf(spec, policy, database, args);
  });
}

/** What to ask apt-get for, so that `spec` holds: nothing when it does already. */
function targetsOf(spec: Spec, policy: Policy, database: DpkgDatabase, args: Args): string[] {
  if (policy.versions.length === 0) {
    const providers = database.packages.filter((record) => isInstalled(record) && record.provides.includes(spec.name));
    if (providers.length > 0) return args.state === 'latest' ? providers.map(({ name }) => name) : [];
  }
  const installed = database.installedVersion(spec.name);
  if (installed === undefined && args.only_upgrade) return [];
  if (spec.release) return [spec.text];
  const best = bestVersion(spec, policy);
  if (installed !== undefined && allowsVersion(spec, installed) && !isUpgrade(installed, best, spec)) return [];
  if (spec.version === undefined) return [spec.name];
  if (best === undefined) throw new ModuleFailure(`no available installation candidate for ${spec.text}`);
  return [`${spec.name}=${best}`];
}

/** Only `name=version` may pass over the candidate, which is what the host's pins prefer. */
function bestVersion(spec: Spec, { candidate, versions }: Policy): string | undefined {
  const offered = spec.operator === '=' ? versions : [candidate ?? []].flat();
  return offered.find((version) => allowsVersion(spec, version));
}

function isUpgrade(installed: string, best: string | undefined, spec: Spec): boolean {
  if (best === undefined) return false;
  // A pin above 1000 makes an older version the candidate.
  return spec.version === undefined ? best !== installed : compareDebVersions(best, installed) > 0;
}

export async function remove(specs: readonly Spec[], { database }: Records, args: Args, context: TaskContext) {
  const present = specs.filter((spec) => {
    const record = database.find(spec.name);
    if (!record || !allowsVersion(spec, record.version)) return false;
    return isUnpacked(record) || (args.purge && record.status === 'config-files');
  });
  if (present.length === 0) return { changed: false };
  const flags = flagsOf({ '--purge': args.purge, '--auto-remove': args.autoremove });
  return aptGet([...flags, 'remove', ...present.map(({ name }) => name)], args, context);
}
