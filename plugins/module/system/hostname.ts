import { Survey, surveyHost, surveyScript } from 'fettle/internal';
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
  type Script,
  type Step,
  sh,
  textOf,
  Unsupported,
} from 'fettle/plugin';
import { assignments } from '../shared/fields.ts';
import { NAME_OUTPUTS, nameFacts } from '../shared/host-names.ts';

const options = defineOptions({
  name: { type: 'str', required: true, doc: 'The name of the host.' },
  use: {
    type: 'str',
    choices: [
      'alpine',
      'darwin',
      'debian',
      'freebsd',
      'generic',
      'macos',
      'macosx',
      'openbsd',
      'openrc',
      'redhat',
      'sles',
      'solaris',
      'systemd',
    ],
    doc: 'The kind of system, when it should not be detected.',
  },
});

type Args = ArgsOf<typeof options>;

/** Where a system keeps its name, and how it is changed. */
interface Strategy {
  readonly path: string;
  /** The shell variable that holds the name; otherwise the file holds nothing else. */
  readonly variable?: string;
  /** Renames the running system. Like Ansible, the strategies without it leave that to the next boot. */
  readonly rename?: (name: string) => Script;
  /** `rename` writes the file too. */
  readonly isManaged?: boolean;
}

const byCommand = (name: string) => sh`hostname ${name}`;

const STRATEGIES: Readonly<Record<string, Strategy>> = {
  systemd: {
    path: '/etc/hostname',
    isManaged: true,
    rename: (name) =>
      sh`hostnamectl --pretty --static set-hostname ${name} && hostnamectl --transient set-hostname ${name}`,
  },
  debian: { path: '/etc/hostname' },
  generic: { path: '/etc/hostname', rename: byCommand },
  alpine: { path: '/etc/hostname', rename: byCommand },
  sles: { path: '/etc/HOSTNAME' },
  redhat: { path: '/etc/sysconfig/network', variable: 'HOSTNAME' },
  openrc: { path: '/etc/conf.d/hostname', variable: 'hostname' },
  freebsd: { path: '/etc/rc.conf.d/hostname', variable: 'hostname', rename: byCommand },
  openbsd: { path: '/etc/myname', rename: byCommand },
};

const MARKS = { systemd: '/run/systemd/system', alpine: '/etc/alpine-release', openrc: '/etc/gentoo-release' };

function strategyOf(survey: Survey, kernel: string, use: string | undefined): Strategy {
  const marked = Object.entries(MARKS).find(([, path]) => survey.paths.has(path))?.[0];
  const detected = kernel === 'Linux' ? (marked ?? 'debian') : kernel.toLowerCase();
  const name = !use || (use === 'debian' && marked === 'systemd') ? detected : use;
  const strategy = STRATEGIES[name];
  if (!strategy) throw new Unsupported(`fettle does not support setting the host name on ${name}`);
  return strategy;
}

interface State {
  readonly survey: Survey;
  readonly strategy: Strategy;
  readonly file: HostFile;
}

async function read(host: ReadOnlyHost, { name, use }: Args): Promise<State> {
  if (!/^[^\s"'`$\\-][^\s"'`$\\]*$/.test(name)) throw new ModuleFailure(`"${name}" is not a host name`);
  const { kernel } = await host.system();
  const readName = (path: string) => readFile(host, path, { content: true, follow: true });
  const [usual, survey] = await Promise.all([
    readName('/etc/hostname'),
    surveyHost(host, { paths: Object.values(MARKS), outputs: NAME_OUTPUTS }),
  ]);
  const strategy = strategyOf(survey, kernel, use);
  return { survey, strategy, file: strategy.path === usual.path ? usual : await readName(strategy.path) };
}

function store(file: HostFile, { variable }: Strategy, name: string): readonly Step[] {
  const value = variable === 'HOSTNAME' ? name : `"${name}"`;
  const sets = (line: string) => line.trimStart().startsWith(`${variable}=`);
  const text = variable ? putLine(textOf(file), sets, `${variable}=${value}`) : `${name}\n`;
  // In a container the file is a mount point, which can only be overwritten.
  return planWrite(file, text, { unsafe_writes: true, createParents: true, labelFrom: 'folder' }).steps;
}

function factsOf(survey: Survey, name: string) {
  const { fqdn, domain } = nameFacts(survey);
  return { ansible_hostname: name.split('.')[0], ansible_nodename: name, ansible_fqdn: fqdn, ansible_domain: domain };
}

function decide({ survey, strategy, file }: State, { name }: Args): Plan {
  const stored = strategy.variable
    ? assignments(textOf(file)).get(strategy.variable)
    : /^[^#\s]\S*/m.exec(textOf(file))?.[0];
  const running = strategy.rename ? nameFacts(survey).nodename : stored;
  const result = { name, ansible_facts: factsOf(survey, name) };
  if (stored === name && running === name) return { steps: [], result };
  return {
    steps: [
      ...(strategy.rename ? [strategy.rename(name)] : []),
      ...(strategy.isManaged || stored === name ? [] : store(file, strategy, name)),
      surveyScript([{ outputs: NAME_OUTPUTS }]),
    ],
    result,
    finish: (replies) => ({ ansible_facts: factsOf(new Survey(replies.at(-1)?.stdout ?? ''), name) }),
    diff: { before: `hostname = ${(running === name ? stored : running) ?? ''}\n`, after: `hostname = ${name}\n` },
  };
}

export default defineModule({
  doc: 'Sets the name of the host.',
  options,
  readsAhead: true,
  fallback: { when: 'on systems other than Linux, FreeBSD and OpenBSD' },
  read,
  decide,
});
