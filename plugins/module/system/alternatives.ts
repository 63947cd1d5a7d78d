import { flagsOf, needing, notUnderstood } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fromPlain,
  ModuleFailure,
  type Plan,
  type ReadOnlyHost,
  type Script,
  StepFailed,
  sh,
} from 'fettle/plugin';

const options = defineOptions(
  {
    name: { type: 'str', required: true, doc: 'The name of the group of alternatives, such as `editor`.' },
    path: { type: 'path', doc: 'The program that is one of them.' },
    family: { type: 'str', doc: 'The family that it belongs to, on Red Hat systems.' },
    link: {
      type: 'path',
      doc: 'The link that leads to the chosen one. A new group needs it, and Red Hat systems always do.',
    },
    priority: { type: 'int', doc: 'Its rank in automatic mode; 50 for a new one.' },
    state: {
      type: 'str',
      default: 'selected',
      choices: ['absent', 'auto', 'present', 'selected'],
      doc: '`present` registers it, `selected` also chooses it, and `auto` also lets the priorities choose.',
    },
    subcommands: {
      type: 'list',
      elements: 'dict',
      aliases: ['slaves'],
      doc: 'Further links that follow the choice, such as its manual page.',
      options: {
        name: { type: 'str', required: true, doc: 'The name of the link.' },
        path: { type: 'path', required: true, doc: 'The file that it leads to.' },
        link: { type: 'path', required: true, doc: 'The link.' },
      },
    },
  },
  { requiredOneOf: [['path', 'family']] },
);

type Args = ArgsOf<typeof options>;
type Follower = { name: string; path: string; link?: string };

interface Alternative {
  readonly path: string;
  readonly family?: string;
  readonly priority: number;
  readonly followers: Follower[];
}

interface LinkGroup {
  readonly isManual: boolean;
  readonly link?: string;
  readonly chosen?: string;
  readonly alternatives: readonly Alternative[];
  readonly pathExists: boolean;
}

/** Where Debian, Red Hat and SUSE keep a file for each group. */
const RECORDS = ['/var/lib/dpkg/alternatives', '/var/lib/alternatives', '/var/lib/rpm/alternatives'];
const UNKNOWN_NAME_RC = 66;
const MODE = /^\S+ - (?:status is )?(auto|manual)/m;

/** Debian's and Red Hat's `--display` differ in small ways, and only Debian's names the links. */
function parseDisplay(text: string): Omit<LinkGroup, 'pathExists'> {
  const links = new Map(
    Array.from(text.matchAll(/^ +(?:slave|follower) (\S+) is (.*)$/gm), ([, name, link]) => [name, link]),
  );
  const entries = text.matchAll(/^(\/.*) - (?:family (\S+) )?priority (-?\d+)((?:\n +(?:slave|follower) .*)*)/gm);
  const followersOf = (lines: string) =>
    Array.from(lines.matchAll(/ (\S+): (\/.*)/g), ([, name = '', path = '']) => ({
      name,
      path,
      link: links.get(name),
    }));
  return {
    isManual: MODE.exec(text)?.[1] === 'manual',
    link: /^ +link \S+ is (\/.*)$/m.exec(text)?.[1],
    chosen: /^ +link currently points to (.*)$/m.exec(text)?.[1],
    alternatives: Array.from(entries, ([, path = '', family, priority, lines = '']) => ({
      path,
      family,
      priority: Number(priority),
      followers: followersOf(lines),
    })),
  };
}

async function read(host: ReadOnlyHost, { name, path = '' }: Args): Promise<LinkGroup> {
  // The exit code for a name that it does not know is that of any other error.
  const script = sh`${needing('update-alternatives')}
[ ! -e ${path} ] || printf +
update-alternatives --display ${name} && exit
[ $? = 2 ] || exit 1
for folder in ${RECORDS}; do [ ! -e "$folder"/${name} ] || exit 1; done
exit ${UNKNOWN_NAME_RC}`;
  const reply = await host.probe(script);
  if (reply.rc !== 0 && reply.rc !== UNKNOWN_NAME_RC) throw new StepFailed(script, reply);
  const text = reply.stdout;
  const group = parseDisplay(text);
  const isUnderstood = MODE.test(text) && group.alternatives.length === (text.match(/^\//gm)?.length ?? 0);
  if (reply.rc === 0 && !isUnderstood) throw notUnderstood('update-alternatives', text.replace(/^\+/, ''));
  return { ...group, pathExists: text.startsWith('+') };
}

function isRegistered(known: Alternative | undefined, { priority, subcommands }: Args): boolean {
  if (!known || (priority !== undefined && priority !== known.priority)) return false;
  const isKnown = (wanted: Follower) =>
    known.followers.some(
      ({ name, path, link = wanted.link }) => name === wanted.name && path === wanted.path && link === wanted.link,
    );
  return !subcommands || (subcommands.length === known.followers.length && subcommands.every(isKnown));
}

type Change = { readonly script: Script; readonly message: string };

function install(group: LinkGroup, known: Alternative | undefined, args: Args, path: string): Change {
  const { name, link = group.link, priority = known?.priority ?? 50, family } = args;
  if (!group.pathExists) throw new ModuleFailure(`Specified path ${path} does not exist`);
  if (!link) throw new ModuleFailure(`link is needed to register ${path} as an alternative for ${name}`);
  const followers = (args.subcommands ?? known?.followers ?? []).map((one) =>
    one.link ? ['--slave', one.link, one.name, one.path] : [],
  );
  return {
    script: sh`update-alternatives --install ${link} ${name} ${path} ${priority} ${flagsOf({ '--family': family })} ${followers}`,
    message: `Install alternative '${path}' for '${name}'.`,
  };
}

function changesFor(group: LinkGroup, known: Alternative | undefined, args: Args): Change[] {
  const { name, path, family, state } = args;
  if (state === 'absent') {
    const remove = {
      script: sh`update-alternatives --remove ${name} ${path ?? ''}`,
      message: `Remove alternative '${path}' from '${name}'.`,
    };
    return known ? [remove] : [];
  }
  const changes = path !== undefined && !isRegistered(known, args) ? [install(group, known, args, path)] : [];
  const chosen = group.alternatives.find((one) => one.path === group.chosen);
  const target = path ?? family ?? '';
  if (state === 'selected' && target !== (path === undefined ? chosen?.family : group.chosen)) {
    changes.push({
      script: sh`update-alternatives --set ${name} ${target}`,
      message: `Set alternative '${target}' for '${name}'.`,
    });
  }
  if (state === 'auto' && group.isManual) {
    changes.push({ script: sh`update-alternatives --auto ${name}`, message: `Set alternative to auto for '${name}'.` });
  }
  return changes;
}

function diffOf(group: LinkGroup, known: Alternative | undefined, args: Args) {
  const { path = null, family = null, state, link = group.link ?? null, priority = known?.priority ?? 50 } = args;
  const listed = (followers: Follower[] = []) => (followers.length > 0 ? followers : undefined);
  const before = known
    ? { state: 'present', path, priority: known.priority, link: group.link, subcommands: listed(known.followers) }
    : group.alternatives.length > 0 && { state: 'absent' };
  const subcommands = listed(args.subcommands ?? known?.followers);
  const after = { state: state === 'selected' ? state : 'present', path, family, priority, link, subcommands };
  return { before: fromPlain(before || {}), after: fromPlain(state === 'absent' ? { state } : after) };
}

function decide({ group, showsDiff }: { group: LinkGroup; showsDiff: boolean }, args: Args): Plan {
  const known = group.alternatives.find(({ path }) => path === args.path);
  const changes = changesFor(group, known, args);
  const diff = showsDiff ? diffOf(group, known, args) : { before: new Map(), after: new Map() };
  return {
    steps: changes.map(({ script }) => script),
    result: { msg: changes.map(({ message }) => message).join(' '), diff },
    diff,
  };
}

export default defineModule({
  doc: 'Registers and chooses programs with update-alternatives.',
  options,
  readsAhead: true,
  read: async (host, args, { diff }) => ({ group: await read(host, args), showsDiff: diff }),
  decide,
});
