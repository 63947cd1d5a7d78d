import {
  type Attempt,
  concluded,
  type Decision,
  flagsOf,
  missingProgram,
  notUnderstood,
  outputOf,
  type PlainObject,
  shellSplit,
} from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type Forecast,
  ModuleFailure,
  type ReadOnlyHost,
  type Reply,
} from 'fettle/plugin';
import { list, off, on, oneOf } from '../shared/specs.ts';
import { matches, parseRange, RpmDatabase } from './rpm/database.ts';
import { isGlob, isRpmFile } from './shared/names.ts';

export const options = defineOptions({
  name: {
    ...list(
      'Packages: name, name>=1.0, or the path or URL of an RPM. A - in front removes one; * is all, for an upgrade.',
    ),
    required: true,
    aliases: ['pkg'],
  },
  state: oneOf(
    ['present', 'latest', 'absent', 'dist-upgrade', 'installed', 'removed'],
    'present',
    'Whether the packages are installed, and whether at their newest version. dist-upgrade needs the name *.',
  ),
  type: oneOf(
    ['package', 'patch', 'pattern', 'product', 'srcpackage', 'application'],
    'package',
    'The kind of thing that `name` lists.',
  ),
  update_cache: { ...off('Refresh the repositories first, except in check mode.'), aliases: ['refresh'] },
  disable_recommends: on('Leave out recommended packages.'),
  disable_gpg_check: off('Do not check signatures.'),
  auto_import_keys: off("Trust a repository's new key without asking."),
  force: off('Install even if that means another vendor, architecture or an older version.'),
  force_resolution: off('Let the solver remove packages to settle a conflict.'),
  oldpackage: off('Accept an older version. A name with a version implies this.'),
  replacefiles: off("Overwrite other packages' files."),
  allow_vendor_change: off("Let dist-upgrade change a package's vendor."),
  clean_deps: off('With absent, remove dependencies that nothing needs any more.'),
  skip_post_errors: off("Do not fail when a package's script fails after it is installed."),
  simple_errors: off("On a failure, register zypper's messages as stdout, and not its XML."),
  quiet: on('Pass --quiet.'),
  extra_args: { type: 'str', doc: "Further options of zypper's command." },
  extra_args_precommand: { type: 'str', doc: "Further global options, which go before zypper's command." },
});

type Args = ArgsOf<typeof options>;

/** Besides 0: a reboot is needed, zypper updated itself, a repository was skipped. */
const SUCCESS = [0, 102, 103, 106];
const UPDATED_ITSELF = 103;
const SCRIPT_FAILED = 107;

interface Wish {
  readonly spec: string;
  readonly isWanted: boolean;
}

const namesOf = (args: Args) => args.name.map((name) => name.trim()).filter(Boolean);

/** zypper's command. All but `install` and `remove` are about the whole system. */
function verbOf(args: Args): string {
  const { state, type } = args;
  const names = namesOf(args);
  const isEverything = names.length === 1 && names[0] === '*';
  if (state === 'dist-upgrade' && !isEverything) throw new ModuleFailure('Can not dist-upgrade specific packages.');
  if (state === 'dist-upgrade') return state;
  if (state === 'latest' && isEverything) return type === 'patch' ? 'patch' : 'update';
  if (state !== 'absent' && state !== 'removed') return 'install';
  if (isEverything || type === 'patch') throw new ModuleFailure(`Can not remove ${isEverything ? "'*'" : 'patches'}.`);
  if (names.some((name) => isRpmFile(name) || name.startsWith('+'))) {
    throw new ModuleFailure("Can not combine an RPM file or the '+' prefix with state=absent.");
  }
  return 'remove';
}

/** The wishes that rpm's records do not show to be fulfilled. Undefined when the task is about the whole system. */
async function read(host: ReadOnlyHost, args: Args): Promise<Wish[] | undefined> {
  const verb = verbOf(args);
  if (verb !== 'install' && verb !== 'remove') return undefined;
  const wishes = namesOf(args).map((name) => ({
    spec: name.replace(/^[-~+]/, ''),
    isWanted: verb === 'install' && !/^[-~]/.test(name),
  }));
  if (args.type !== 'package') return wishes;
  const root = /(?:^|\s)(?:-R|--root|--installroot)[ =]+(\S+)/.exec(args.extra_args_precommand ?? '')?.[1];
  const specs = wishes.map(({ spec }) => spec).filter((spec) => !isRpmFile(spec));
  const installed = await new RpmDatabase(host, root).matching(specs);
  return wishes.filter(({ spec, isWanted }) => {
    const rpms = installed.get(spec) ?? [];
    return isWanted
      ? args.state === 'latest' || isGlob(spec) || rpms.length === 0
      : rpms.some((rpm) => matches(rpm, spec));
  });
}

function decide(open: readonly Wish[] | undefined, args: Args): Decision {
  const fields = { name: namesOf(args), state: args.state, update_cache: args.update_cache, rc: 0 };
  const work = open?.length === 0 ? concluded(fields) : planTransaction(open ?? [], fields, args);
  return args.update_cache
    ? { ...zypper(['refresh'], args, () => work), dryRun: { outcome: work }, isUpkeep: true }
    : work;
}

function planTransaction(open: readonly Wish[], fields: PlainObject, args: Args): Decision {
  const verb = verbOf(args);
  const specs = open.map(({ spec, isWanted }) =>
    verb === 'remove' || isRpmFile(spec) ? spec : `${isWanted ? '+' : '-'}${spec}`,
  );
  const forecast: Forecast = {
    result: fields,
    output: 'text',
    successCodes: SUCCESS,
    changedIf: ' packages-to-change="[1-9]',
  };
  /** `earlier` has the changes of a first run, which ended when zypper had updated itself. */
  const attempt = (isTrial: boolean, earlier?: readonly Change[]): Attempt<Decision> => {
    const words = [verb, ...flagsFor(verb, specs, args, isTrial), ...(specs.length > 0 ? ['--', ...specs] : [])];
    const next = (output: Output): Decision => {
      const changes = [...(earlier ?? []), ...changesOf(output.stdout)];
      if (output.rc === UPDATED_ITSELF && !earlier)
        return { ...attempt(false, changes), dryRun: attempt(true, changes) };
      if (changes.length === 0) return concluded(fields);
      return concluded({ ...fields, ...output, changed: true }, { prepared: describeChanges(changes) });
    };
    return { ...zypper(words, args, next), forecast: earlier ? undefined : forecast };
  };
  return { ...attempt(false), dryRun: attempt(true) };
}

function flagsFor(verb: string, specs: readonly string[], args: Args, isTrial: boolean): string[] {
  const installs = verb !== 'remove';
  return [
    ...(verb === 'patch' || verb === 'dist-upgrade' ? [] : ['--type', args.type]),
    ...flagsOf({
      '--dry-run': isTrial,
      '--auto-agree-with-licenses': installs,
      '--no-recommends': installs && args.disable_recommends,
      '--force': verb === 'install' && args.force,
      '--force-resolution': args.force_resolution,
      '--oldpackage': verb === 'install' && (args.oldpackage || specs.some((spec) => parseRange(spec).operator)),
      '--replacefiles': installs && args.replacefiles,
      '--allow-vendor-change': verb === 'dist-upgrade' && args.allow_vendor_change,
      '--clean-deps': !installs && args.clean_deps,
    }),
    ...shellSplit(args.extra_args ?? ''),
  ];
}

type Output = ReturnType<typeof successOf>;

function zypper(words: readonly string[], args: Args, next: (output: Output) => Decision): Attempt<Decision> {
  const globals = flagsOf({
    '--quiet': args.quiet,
    '--no-gpg-checks': args.disable_gpg_check,
    '--gpg-auto-import-keys': args.auto_import_keys,
  });
  const cmd = [
    'zypper',
    '--non-interactive',
    '--xmlout',
    ...globals,
    ...shellSplit(args.extra_args_precommand ?? ''),
    ...words,
  ];
  return {
    command: { argv: cmd, env: { LC_ALL: 'C.UTF-8', LANGUAGE: 'C' } },
    judge: (reply) => next(successOf(cmd, reply, args)),
  };
}

function successOf(cmd: string[], reply: Reply, args: Args) {
  if (reply.unstarted === 'missing') throw missingProgram('zypper');
  const outcome = { cmd, rc: reply.rc, ...outputOf(reply) };
  if (SUCCESS.includes(reply.rc) || (reply.rc === SCRIPT_FAILED && args.skip_post_errors)) return outcome;
  const messages = Array.from(outcome.stdout.matchAll(/<message [^>]*>([^<]*)</g), ([, text = '']) =>
    unescapeXml(text),
  );
  const msg = messages.at(-1) ?? (outcome.stderr.trim() || `zypper failed with exit code ${reply.rc}`);
  throw new ModuleFailure(msg, { ...outcome, ...(args.simple_errors && { stdout: messages.join('\n') }) });
}

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };
const unescapeXml = (text: string) => text.replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity);

interface Change {
  readonly kind: 'installed' | 'removed' | 'upgraded';
  readonly text: string;
}

/** The packages in the lists of zypper's summary, such as <to-install> and <to-remove>. */
function changesOf(xml: string): Change[] {
  const changes = [...xml.matchAll(/<to-([a-z-]+)>(.*?)<\/to-\1>/gs)].flatMap(([, action, list = '']) =>
    Array.from(list.matchAll(/<solvable [^>]*>/g), ([tag]): Change => {
      const attribute = (name: string) => unescapeXml(new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1] ?? '');
      const [name, old] = [attribute('name'), attribute('edition-old')];
      if (old) return { kind: 'upgraded', text: `${name} (${old} => ${attribute('edition')})` };
      return { kind: action === 'remove' ? 'removed' : 'installed', text: name };
    }),
  );
  // zypper ends before its summary when no name needs anything.
  const isIdle = xml.includes('</stream>') && !/ packages-to-change="[1-9]/.test(xml);
  if (changes.length === 0 && !isIdle) throw notUnderstood('zypper', xml);
  return changes;
}

function describeChanges(changes: readonly Change[]): string {
  const lines = ['installed', 'removed', 'upgraded'].map((heading) => {
    const texts = changes.filter(({ kind }) => kind === heading).map(({ text }) => text);
    return texts.length > 0 ? `${heading}: ${texts.join(', ')}\n` : '';
  });
  return lines.join('');
}

export default defineModule({
  doc: 'Installs, upgrades and removes packages with zypper.',
  options,
  readsAhead: true,
  read,
  decide,
});
