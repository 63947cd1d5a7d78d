import { failedTo, linesWithEnds, operand, surveyHost, withoutEndSlash } from 'fettle/internal';
import {
  type ArgsOf,
  backupOption,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  putLine,
  type ReadOnlyHost,
  readFile,
  removeLines,
  type Step,
  sh,
  type TaskContext,
  textOf,
  Unsupported,
} from 'fettle/plugin';
import {
  formatEntry,
  type LiveMount,
  type MountEntry,
  parseEntry,
  parseMountInfo,
  parseTable,
} from '../shared/mount-table.ts';
import { off, on } from '../shared/specs.ts';
import { mountAgain, mountNew, remount, remountExplicitly, unmount } from './mounts/commands.ts';
import { secondPasswordCheck } from './mounts/password.ts';
import { requireLinux } from './shared/refusals.ts';
import { supervisedPrivately } from './shared/supervised.ts';

const DESCRIBED = ['src', 'fstype'] as const;

const options = defineOptions(
  {
    path: { type: 'path', required: true, aliases: ['name'], doc: 'The mount point.' },
    state: {
      type: 'str',
      required: true,
      choices: ['absent', 'absent_from_fstab', 'ephemeral', 'mounted', 'present', 'remounted', 'unmounted'],
      doc: '`mounted` and `absent` change both fstab and the running system, `present` and `absent_from_fstab` only fstab, and the others only the running system.',
    },
    src: { type: 'path', doc: 'The device or share.' },
    fstype: { type: 'str', doc: 'The type of the file system.' },
    opts: { type: 'str', doc: 'The mount options; `defaults` when omitted.' },
    opts_no_log: off('Keep `opts` out of the output.'),
    boot: on('Mount it at boot. When false, `noauto` is added to the options in fstab.'),
    dump: { type: 'str', default: '0', doc: 'The fifth field of fstab.' },
    passno: { type: 'str', default: '0', doc: 'The sixth field of fstab: the order of checks at boot.' },
    fstab: { type: 'str', doc: 'The file to use in place of /etc/fstab.' },
    ...backupOption,
  },
  {
    requiredIf: [
      ['state', 'present', DESCRIBED],
      ['state', 'mounted', DESCRIBED],
      ['state', 'ephemeral', DESCRIBED],
    ],
  },
);

type Args = ArgsOf<typeof options>;

interface State {
  readonly fstab: HostFile;
  /** What is mounted on the path now. */
  readonly live?: LiveMount;
  /** Whether that is `src`. */
  readonly isFromSource: boolean;
  /** What to warn of if it is mounted. */
  readonly caveats?: string[];
}

const onlyEditsFstab = ({ state }: Args) => state === 'present' || state === 'absent_from_fstab';

const isBind = ({ opts = '' }: Args) => /(^|,)r?bind(,|$)/.test(opts);

async function read(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<State> {
  if (args.opts_no_log && args.opts) context.controller.secrets.add(args.opts);
  // findfs writes a cache of the devices' labels.
  if (args.state === 'ephemeral') context.inTurnOnly();
  const empty = (['path', 'src', 'fstype', 'dump', 'passno'] as const).find((name) => args[name] === '');
  if (empty && ['present', 'mounted', 'ephemeral'].includes(args.state)) {
    throw new ModuleFailure(`${empty} must not be empty`);
  }
  const { kernel } = await host.system();
  if (kernel === 'SunOS') throw new Unsupported('fettle does not support the vfstab of SunOS');
  if (!onlyEditsFstab(args)) requireLinux(kernel, `the state ${args.state}`);
  const fstab = readFile(host, args.fstab ?? '/etc/fstab', { content: true, follow: true });
  if (onlyEditsFstab(args)) return { fstab: await fstab, isFromSource: false };
  const [file, live] = await Promise.all([fstab, readLive(host, args)]);
  return { fstab: file, ...live };
}

/** The kernel lists a mount under its real path. */
async function readLive(host: ReadOnlyHost, args: Args): Promise<Omit<State, 'fstab'>> {
  const { path, src = '', state } = args;
  const bound = sh`[ ${src} -ef ${operand(path)} ] && echo bound`;
  const device = sh`case ${src} in /*) readlink -f ${src} ;; UUID=* | LABEL=* | PARTUUID=* | PARTLABEL=*) findfs ${src}; esac`;
  const survey = await surveyHost(host, {
    files: ['/proc/self/mountinfo'],
    outputs: {
      real: sh`readlink -f ${operand(path)}`,
      caveats: secondPasswordCheck(entryOf(args)),
      ...((state === 'ephemeral' || isBind(args)) && { bound }),
      ...(state === 'ephemeral' && { device }),
    },
  });
  const places = [withoutEndSlash(path), ...survey.lines('real')];
  const mounts = parseMountInfo(survey.value('/proc/self/mountinfo') ?? '');
  if (mounts.length === 0) {
    throw new ModuleFailure(
      'cannot tell what is mounted, since /proc/self/mountinfo cannot be read',
      {},
      'mount /proc',
    );
  }
  const live = mounts.findLast((mount) => places.includes(mount.path));
  const sources = [src, ...survey.lines('device')];
  const isBound = survey.output('bound') !== '' || (live !== undefined && hidesOwnSource(live, src));
  return { live, isFromSource: isBound || sources.includes(live?.src ?? ''), caveats: survey.lines('caveats') };
}

/** A folder that is bound over one of its parents can no longer be reached by its name. */
function hidesOwnSource({ path, root }: LiveMount, src: string): boolean {
  return src.startsWith(`${path}/`) && root.endsWith(withoutEndSlash(src).slice(path.length));
}

function entryOf({ src = '', path, fstype = '', opts, boot, dump, passno, state }: Args): MountEntry {
  const given = opts || 'defaults';
  const addsNoauto = !boot && state !== 'ephemeral' && !given.split(',').includes('noauto');
  return { src, path, fstype, opts: addsNoauto ? `${given},noauto` : given, dump, passno };
}

/** Swap areas share the mount point "none", so they go by their source. */
function isEntryFor({ path, src }: Args, line: string): boolean {
  const entry = parseEntry(line);
  const isOtherSwap = entry?.path === 'none' && entry.fstype === 'swap' && src !== undefined && entry.src !== src;
  return entry?.path === path && !isOtherSwap;
}

function editFstab(text: string, args: Args): string {
  const matches = (line: string) => isEntryFor(args, line);
  if (args.state === 'absent' || args.state === 'absent_from_fstab') return removeLines(text, matches);
  if (args.state !== 'present' && args.state !== 'mounted') return text;
  const wanted = formatEntry(entryOf(args));
  const present = linesWithEnds(text)
    .filter(matches)
    .flatMap((line) => parseEntry(line) ?? []);
  return present.length > 0 && present.every((entry) => formatEntry(entry) === wanted)
    ? text
    : putLine(text, matches, wanted);
}

/** These run before fstab is written, so that a line which cannot be mounted never gets there to break the next boot. */
function liveSteps({ fstab, live, isFromSource }: State, args: Args, fstabChanges: boolean): Step[] {
  const { path, state } = args;
  const entry = entryOf(args);
  const listed = parseTable(textOf(fstab)).findLast((line) => withoutEndSlash(line.path) === withoutEndSlash(path));
  const listing = { path, fstab: args.fstab, entry: listed ?? (live && { ...entry, ...live, opts: 'defaults' }) };
  if (state === 'ephemeral' && live && !isFromSource) {
    throw new ModuleFailure(
      `${path} already has ${live.src} mounted on it`,
      {},
      'unmount that first, with state: unmounted',
    );
  }
  // A remount keeps the old source, so another folder is bound over what is there, as in Ansible.
  const isMounted = live && (isFromSource || !isBind(args));
  const scripts = {
    present: [],
    absent_from_fstab: [],
    mounted: !isMounted ? [mountNew(entry)] : fstabChanges ? [mountAgain(entry, listing)] : [],
    ephemeral: [live ? remountExplicitly(entry) : mountNew(entry)],
    remounted: [remount(listing, args.opts || 'defaults')],
    unmounted: live ? [unmount(path)] : [],
    // As in Ansible, a mount that fstab does not list is left alone.
    absent: live && fstabChanges ? [unmount(path)] : [],
  };
  return scripts[state].map(supervisedPrivately);
}

function decide(current: State, args: Args): Plan {
  const { fstab } = current;
  const { path, src, fstype, state, backup } = args;
  const text = editFstab(textOf(fstab), args);
  const write =
    text === textOf(fstab) ? undefined : planWrite(fstab, text, { backup, createParents: true, labelFrom: 'folder' });
  const live = liveSteps(current, args, write !== undefined);
  const tidy = write && state === 'absent' ? [sh`[ ! -d ${operand(path)} ] || rmdir ${operand(path)}`] : [];
  const { opts, dump, passno } = entryOf(args);
  const verb = state === 'absent' || state === 'unmounted' ? 'unmount' : 'mount';
  return {
    steps: [...live, ...(write?.steps ?? []), ...tidy],
    warnings: live.length > 0 && verb === 'mount' ? current.caveats : [],
    result: {
      ...{ name: path, src, fstype, dump, passno, fstab: fstab.path, backup_file: '' },
      opts: args.opts_no_log ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : opts,
      boot: opts.split(',').includes('noauto') && !args.boot ? 'no' : 'yes',
    },
    finish: async (replies, host) => ({ backup_file: (await write?.finish?.(replies, host))?.backup_file ?? '' }),
    explain: (failure) => (live.includes(failure.step) ? failedTo(`${verb} ${path}`)(failure) : undefined),
  };
}

export default defineModule({
  doc: 'Mounts file systems and lists them in fstab.',
  options,
  readsAhead: true,
  fallback: { when: 'to mount and unmount on systems other than Linux, and for every state on Solaris' },
  read,
  decide,
});
