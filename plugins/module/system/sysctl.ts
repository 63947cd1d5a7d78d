import { failedTo, flagsOf, linesWithEnds, NOT_FOUND_RC, needing, parseBoolean } from 'fettle/internal';
import {
  type ArgsOf,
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
  type Script,
  StepFailed,
  sh,
  textOf,
} from 'fettle/plugin';
import { words } from '../shared/fields.ts';
import { off, on, presence } from '../shared/specs.ts';
import { checkOneLine, requireLinux } from './shared/refusals.ts';

const options = defineOptions(
  {
    name: { type: 'str', required: true, aliases: ['key'], doc: 'The kernel setting, such as `vm.swappiness`.' },
    value: { type: 'str', aliases: ['val'], doc: 'Its value. Yes and no become 1 and 0.' },
    state: presence('Whether it should be in the file.'),
    sysctl_file: { type: 'path', default: '/etc/sysctl.conf', doc: 'The file.' },
    reload: on('Load the whole file when it changes, or when the kernel has another value.'),
    sysctl_set: off('Give the running kernel this one value, when it has another.'),
    ignoreerrors: off('Ignore settings that the kernel does not know.'),
  },
  { requiredIf: [['state', 'present', ['value']]] },
);

type Args = ArgsOf<typeof options>;

interface State {
  readonly file: HostFile;
  /** The kernel's value: null when it has no such setting, and undefined when it was not asked. */
  readonly live?: string | null;
}

function wantedValue({ value = '' }: Args): string {
  const flag = parseBoolean(value);
  return flag === undefined ? value.trim() : flag ? '1' : '0';
}

async function read(host: ReadOnlyHost, args: Args): Promise<State> {
  const name = args.name.trim();
  const isPresent = args.state === 'present';
  checkOneLine({ name, value: wantedValue(args) });
  if (!/^[^=#;]+$/.test(name)) throw new ModuleFailure(`"${name}" is not the name of a kernel setting`);
  if (isPresent && wantedValue(args) === '') throw new ModuleFailure('value cannot be blank');
  const touchesKernel = args.reload || args.sysctl_set;
  const { kernel } = await host.system();
  if (touchesKernel && kernel !== 'FreeBSD') requireLinux(kernel, 'the options reload and sysctl_set');
  const asking = sh`${needing('sysctl')}; exec sysctl -n -- ${name}`;
  const [file, reply] = await Promise.all([
    readFile(host, args.sysctl_file, { content: true, follow: true }),
    isPresent && touchesKernel ? host.probe(asking) : undefined,
  ]);
  if (reply?.rc === NOT_FOUND_RC) throw new StepFailed(asking, reply);
  return { file, live: reply && (reply.rc === 0 ? reply.stdout : null) };
}

function edit(text: string, args: Args): string {
  const name = args.name.trim();
  const sets = (line: string) => line.includes('=') && line.slice(0, line.indexOf('=')).trim() === name;
  if (args.state === 'absent') return removeLines(text, sets);
  const last = linesWithEnds(text).findLast(sets);
  const value = wantedValue(args);
  return last?.slice(last.indexOf('=') + 1).trim() === value ? text : putLine(text, sets, `${name}=${value}`);
}

/** Some versions of sysctl report a value that the kernel refused, and still exit with 0. So any word on the task's own key is a failure. */
function sysctl(flags: readonly string[], { name, ignoreerrors }: Args): Script {
  const key = name.trim().replaceAll('/', '.');
  const aboutKey = ignoreerrors ? sh`` : sh`case "$said " in *[!.a-z]${key}[!._a-z0-9]*) rc=1; esac`;
  return sh`${needing('sysctl')}
said=$(sysctl ${flags} 2>&1 >/dev/null); rc=$?
case $said in *'setting key '*': Invalid argument'* | *'setting key '*': Read-only file system'*) rc=1; esac
${aboutKey}
[ $rc = 0 ] || { printf %s "$said" >&2; exit 1; }`;
}

function decide({ file, live }: State, args: Args): Plan {
  const text = edit(textOf(file), args);
  const write = text === textOf(file) ? undefined : planWrite(file, text, { labelFrom: 'real-path' });
  const value = wantedValue(args);
  const isOff = live === null ? !args.ignoreerrors : live !== undefined && words(live).join() !== words(value).join();
  const isLinux = file.platform.kernel === 'Linux';
  const lenient = flagsOf({ [isLinux ? '-e' : '-i']: args.ignoreerrors });
  const sets = args.sysctl_set && isOff;
  const reloads = args.reload && (write || (isOff && !sets));
  const setting = sets ? [sysctl([...lenient, '-w', '--', `${args.name.trim()}=${value}`], args)] : [];
  const loading = reloads ? [sysctl([...lenient, isLinux ? '-p' : '-f', file.path], args)] : [];
  return {
    // A value that the kernel refuses stays out of the file, where it would fail every later reload.
    steps: [...setting, ...(write?.steps ?? []), ...loading],
    explain: (failure) => (write?.steps.includes(failure.step) ? undefined : failedTo('load the settings')(failure)),
  };
}

export default defineModule({
  doc: 'Sets a kernel setting, in a file and in the running kernel.',
  options,
  fallback: { when: 'to change the running kernel, on systems other than Linux and FreeBSD' },
  readsAhead: true,
  read,
  decide,
});
