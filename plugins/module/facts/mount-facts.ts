import { missingProgram, type Survey, surveyHost } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fnmatch,
  joinScripts,
  ModuleFailure,
  type ReadOnlyHost,
  type Script,
  sh,
  type TaskContext,
  Unsupported,
} from 'fettle/plugin';
import { parseEntry } from '../shared/mount-table.ts';
import { oneOf, unset } from '../shared/specs.ts';
import { SIZE_FORMAT, sizesByFolder, UUID_LINKS, uuidFinder } from './linux/mounts.ts';
import type { Facts } from './shared/collector.ts';

const options = defineOptions({
  devices: { type: 'list', elements: 'str', doc: 'Shell patterns for the devices or shares to keep.' },
  fstypes: { type: 'list', elements: 'str', doc: 'Shell patterns for the types of file system to keep.' },
  sources: {
    type: 'list',
    elements: 'str',
    doc: "Where to look, in order of preference. Each is the path of a file in fstab's format, `mount` to run that program, `dynamic`, `static` or `all`. The default is `all`.",
  },
  mount_binary: { type: 'str', default: 'mount', doc: 'The program that lists mounts, where no file does.' },
  timeout: { type: 'float', doc: 'Seconds to wait for each mount. Without it there is no limit.' },
  on_timeout: oneOf(['error', 'warn', 'ignore'], 'error', 'What to do about a mount that does not answer in time.'),
  include_aggregate_mounts: unset(
    'Also list every entry in `aggregate_mounts`, with those for a mount point that already has one.',
  ),
});

type Args = ArgsOf<typeof options>;
type Mount = Facts & { mount: string; device: string; fstype: string };
type Listed = { readonly source: string; readonly line: string; readonly facts: Mount };

const PREFIX = 'source ';
const BY_PROGRAM = 'mount';
const DYNAMIC = ['/etc/mtab', '/proc/mounts'];
const KILLED_RC = 137;

const limited = ({ timeout }: Args) => (timeout === undefined ? sh`` : sh`timeout -s KILL ${timeout} `);

/** A file is read once, under the first of its names. */
function listingScript(args: Args): Script {
  const { sources, mount_binary: program } = args;
  const file = (path: string) => sh`list ${path} "$@" && set -- "$@" ${path}`;
  const run = sh`need ${program}; section ${PREFIX + BY_PROGRAM}
${limited(args)}${program}; [ $? != ${KILLED_RC} ] || section ${`late ${program}`}`;
  const dynamic = [...DYNAMIC.map(file), sh`[ -r /etc/mtab ] || [ -r /proc/mounts ] || { ${run}; }`];
  const fstab = [file('/etc/fstab')];
  const named = new Map([
    ['all', [...dynamic, ...fstab]],
    ['dynamic', dynamic],
    ['static', fstab],
    [BY_PROGRAM, [run]],
  ]);
  return joinScripts([
    sh`need() { have "$1" || { section missing; printf '%s\n' "$1"; exit 0; }; }
list() {
  file=$1; shift; [ -f "$file" ] || return
  for seen; do ! [ "$file" -ef "$seen" ] || return; done
  section ${PREFIX}"$file"; cat -- "$file"
}
set --`,
    ...(args.timeout === undefined ? [] : [sh`need timeout`]),
    ...(sources?.length ? sources : ['all']).flatMap((source) => named.get(source) ?? [file(source)]),
  ]);
}

function fromTable(line: string): Mount | undefined {
  const entry = parseEntry(line);
  if (!entry) return undefined;
  const { src: device, path: mount, fstype, opts: options } = entry;
  return { device, mount, fstype, options, dump: Number(entry.dump) || 0, passno: Number(entry.passno) || 0 };
}

/** Linux prints "DEVICE on PATH type TYPE (OPTIONS)", and the BSDs "DEVICE on PATH (TYPE, OPTIONS)". */
function fromProgram(line: string): Mount | undefined {
  const [, device, mount, fstype, options = ''] =
    /^(.+?) on (.+) type (\S+) \((.*)\)$/.exec(line) ?? /^(.+?) on (.+) \(([^,]+)(?:, (.*))?\)$/.exec(line) ?? [];
  return device && mount && fstype ? { device, mount, fstype, options } : undefined;
}

function listedMounts(survey: Survey, { devices, fstypes }: Args): Listed[] {
  const passes = (text: string, patterns?: readonly string[]) =>
    !patterns?.length || patterns.some((pattern) => fnmatch(text, pattern));
  const sections = [...survey.outputs.keys()].filter((section) => section.startsWith(PREFIX));
  return sections.flatMap((section) => {
    const source = section.slice(PREFIX.length);
    return survey.lines(section).flatMap((line) => {
      const facts = source === BY_PROGRAM ? fromProgram(line) : fromTable(line);
      const isWanted = facts && passes(facts.device, devices) && passes(facts.fstype, fstypes);
      return isWanted ? [{ source, line: line.trim(), facts }] : [];
    });
  });
}

/** With a time limit each folder has a `stat` of its own, so that a dead server holds up no other. */
function measure(host: ReadOnlyHost, folders: readonly string[], args: Args): Promise<Survey> {
  const stat = sh`stat -f -c ${SIZE_FORMAT} --`;
  const each = sh`for folder in ${folders}; do
  { ${limited(args)}${stat} "$folder"; [ $? != ${KILLED_RC} ] || printf 'late %s\n' "$folder"; } &
done
wait`;
  return surveyHost(host, { outputs: { sizes: args.timeout === undefined ? sh`${stat} ${folders}` : each } });
}

function reportLate(late: readonly string[], { timeout, on_timeout }: Args, context: TaskContext): void {
  if (late.length === 0 || on_timeout === 'ignore') return;
  const message = `there was no answer in ${timeout} seconds from ${late.join(', ')}`;
  if (on_timeout === 'error') throw new ModuleFailure(message);
  context.warn(message);
}

async function run(args: Args, context: TaskContext) {
  const { timeout, sources, include_aggregate_mounts: aggregates } = args;
  if (timeout !== undefined && timeout <= 0) throw new ModuleFailure('timeout must be a positive number');
  if (sources?.includes('')) throw new ModuleFailure('sources contains an empty string');
  const { kernel } = await context.host.system();
  if (kernel === 'AIX' || kernel === 'SunOS') throw new Unsupported(`fettle cannot read the mount tables of ${kernel}`);
  const survey = await surveyHost(context.host, { links: UUID_LINKS, outputs: { listing: listingScript(args) } });
  const [missing] = survey.lines('missing');
  if (missing) throw missingProgram(missing);
  const listed = listedMounts(survey, args);
  // The answer has a line for each folder, so a name with a line break could pose as another's answer.
  const folders = listed.map(({ facts }) => facts.mount).filter((folder) => !folder.includes('\n'));
  const measured = await measure(context.host, [...new Set(folders)], args);
  const late = [...survey.outputs.keys(), ...measured.lines('sizes')].flatMap(
    (line) => /^late (.*)/.exec(line)?.[1] ?? [],
  );
  reportLate(late, args, context);
  const [sizes, uuidOf] = [sizesByFolder(measured), uuidFinder(survey)];
  const mounts = listed.map(({ source, line, facts }) => ({
    ...facts,
    ...sizes.get(facts.mount),
    uuid: /^UUID=(.*)/.exec(facts.device)?.[1] ?? uuidOf(facts.device) ?? null,
    ansible_context: { source, source_data: line },
  }));
  const firsts = new Map<string, Facts>();
  for (const mount of mounts) if (!firsts.has(mount.mount)) firsts.set(mount.mount, mount);
  const hasRepeats = new Set(listed.map(({ source, facts }) => `${source}\n${facts.mount}`)).size < listed.length;
  if (hasRepeats && aggregates === undefined) {
    context.warn('Only the first entry for each mount point is given. Set include_aggregate_mounts for all of them.');
  }
  return { ansible_facts: { mount_points: Object.fromEntries(firsts), aggregate_mounts: aggregates ? mounts : [] } };
}

export default defineModule({
  doc: 'Lists what is mounted and what fstab would mount, as the fact `mount_points`.',
  options,
  async: 'detaches',
  fallback: { when: 'on AIX and Solaris' },
  supportsCheck: true,
  run,
});
