import { fnmatch } from 'fettle/plugin';
import { evrOf, matches, nevraOf, parseRange, type Rpm } from '../rpm/database.ts';
import { compareRpmVersions } from '../rpm/version.ts';
import { isGlob } from '../shared/names.ts';
import type { Request } from './dnf.ts';
import type { Args } from './options.ts';
import type { Row } from './transaction.ts';

/** What rpm has on record about the task's packages. */
export interface Records {
  readonly specs: readonly string[];
  /** For each spec that is not a group. */
  readonly installed: ReadonlyMap<string, readonly Rpm[]>;
  readonly files: readonly { readonly path: string; readonly rpm: Rpm; readonly installed: readonly Rpm[] }[];
}

export interface Work {
  readonly requests: readonly Request[];
  /** What `results` says of the names that need nothing. */
  readonly notes: readonly string[];
}

export const isGroup = (spec: string): boolean => spec.startsWith('@');

function isRemoval({ state, autoremove }: Args): boolean {
  return state ? state === 'absent' || state === 'removed' : autoremove;
}

/** Whether the spec is the wildcard that has every package upgraded. */
export const isEverything = (spec: string, { state }: Args): boolean => state === 'latest' && spec === '*';

/** `trial` is what dnf would do about the specs of `mayDowngrade`. */
export function workOf(records: Records, args: Args, trial: readonly Row[] = []): Work {
  const { requests, notes } = isRemoval(args) ? removal(records, args) : installation(records, args, trial);
  return { requests: requests.filter(({ specs }) => specs === null || specs.length > 0), notes };
}

function removal({ specs, installed, files }: Records, args: Args): Work {
  const named = [...installed.values()].flat();
  const doomed = [...named, ...files.flatMap((file) => file.installed)].filter(({ arch }) => arch !== null);
  const kept = (rpm: Rpm) => args.exclude.some((pattern) => matches(rpm, pattern));
  return {
    requests: [
      { verb: 'remove', specs: [...doomed.filter((rpm) => !kept(rpm)).map(nevraOf), ...specs.filter(isGroup)] },
      { verb: 'autoremove', specs: args.autoremove ? null : [] },
    ],
    notes: specs.filter((spec) => installed.get(spec)?.length === 0).map((spec) => `No match for argument: ${spec}`),
  };
}

function installation(records: Records, args: Args, trial: readonly Row[]): Work {
  const { specs, installed } = records;
  const older = trial.filter(({ action }) => action === 'Downgrading');
  const missing = openSpecs(records, args).filter((spec) => !older.some((row) => asksFor(spec, row)));
  const upgradable = [...installed].flatMap(([spec, rpms]) =>
    rpms.some((rpm) => matches(rpm, spec)) ? spaced(spec) : rpms.map(({ name }) => name),
  );
  // A trial has not really installed a group, so it cannot upgrade it.
  const upgrade = specs.some((spec) => isEverything(spec, args))
    ? { specs: null }
    : { specs: [...upgradable, ...specs.filter(isGroup)], trialSpecs: upgradable };
  const passedOver = args.update_only ? specs.filter((spec) => installed.get(spec)?.length === 0) : [];
  return {
    requests: [
      { verb: 'install', specs: [...missing, ...neededFiles(records, args)] },
      ...(args.state === 'latest' ? [{ verb: 'upgrade', ...upgrade }] : []),
    ],
    notes: passedOver.map((spec) => `Packages providing ${spec} not installed due to update_only specified`),
  };
}

function openSpecs({ specs, installed }: Records, args: Args): string[] {
  const isOpen = (spec: string) => {
    const rpms = installed.get(spec) ?? [];
    // Wildcards in a name stand for every package on offer, which only dnf knows.
    return rpms.length === 0 || (isGlob(spec) && !rpms.some((rpm) => spec.startsWith(`${rpm.name}-`)));
  };
  return args.update_only ? [] : specs.filter((spec) => !isEverything(spec, args) && isOpen(spec)).map(spaced);
}

/** The specs to try first: dnf downgrades without being asked to, while for Ansible a newer version is good enough. */
export function mayDowngrade(records: Records, args: Args): string[] {
  const specs = isRemoval(args) || args.allow_downgrade ? [] : openSpecs(records, args);
  return specs.some((spec) => /-\d|[<=]/.test(spec)) ? specs : [];
}

const asksFor = (spec: string, { name, evr = '', arch }: Row) =>
  parseRange(spec).name === name ||
  [evr, evr.replace(/^\d+:/, '')].some(
    (version) => fnmatch(`${name}-${version}.${arch}`, `${spec}*`) && spec.startsWith(`${name}-`),
  );

/** dnf understands `name>=1.0` only with spaces. */
function spaced(spec: string): string {
  const { name, operator, version } = parseRange(spec);
  return operator ? `${name} ${operator} ${version}` : spec;
}

function neededFiles({ files }: Records, args: Args): string[] {
  const needed = files.filter(({ rpm, installed }) => {
    const orders = installed.map((other) => compareRpmVersions(evrOf(other), evrOf(rpm)));
    if (orders.length === 0) return !args.update_only;
    return !orders.some((order) => order === 0 || (order > 0 && !args.allow_downgrade));
  });
  return needed.map(({ path }) => path);
}
