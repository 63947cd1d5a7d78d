import { flagsOf, surveyHost } from 'fettle/internal';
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
  sh,
  textOf,
} from 'fettle/plugin';
import { groupEntry, localEntry } from '../shared/account-entries.ts';
import { off, presence } from '../shared/specs.ts';
import { checkName, type Group, parseGroup } from './accounts/database.ts';
import {
  ACCOUNTS_FALLBACK,
  loginDefaults,
  refuseWith,
  remarks,
  TOOL_PROGRAMS,
  type Toolset,
  toolsetOf,
} from './accounts/tools.ts';

const options = defineOptions(
  {
    name: { type: 'str', required: true, doc: 'The group.' },
    state: presence('Whether it should exist.'),
    gid: { type: 'int', doc: 'Its id. An existing group keeps its own when this is omitted.' },
    system: off("Give a new group an id from the system's range."),
    non_unique: off('Allow an id that another group has.'),
    force: off("Remove it even if it is a user's primary group."),
    local: off('Look only at /etc/group, and change it with the programs of libuser.'),
    gid_min: { type: 'int', doc: 'The lowest id to choose for a new group.' },
    gid_max: { type: 'int', doc: 'The highest id to choose for a new group.' },
  },
  { requiredIf: [['non_unique', true, ['gid']]] },
);

type Args = ArgsOf<typeof options>;

interface State {
  readonly group?: Group;
  readonly tools: Toolset;
  /** /etc/group, where it has to be edited: BusyBox has no groupmod. */
  readonly file?: HostFile;
}

const lookUp = ({ name, local }: Args) => (local ? sh`${localEntry} /etc/group ${name}` : sh`${groupEntry} ${name}`);

async function read(host: ReadOnlyHost, args: Args): Promise<State> {
  checkName(args.name);
  const survey = await surveyHost(host, { programs: TOOL_PROGRAMS, outputs: { group: lookUp(args) } });
  const group = parseGroup(survey.lines('group')[0], args.name);
  const tools = toolsetOf(survey, args.local);
  const mustEdit = tools === 'busybox' && group && args.gid !== undefined && args.gid !== group.gid;
  return {
    group,
    tools,
    file: mustEdit ? await readFile(host, '/etc/group', { content: true, follow: true }) : undefined,
  };
}

function create(tools: Toolset, { name, gid, system, non_unique, gid_min, gid_max }: Args): Script {
  if (tools === 'busybox') return sh`addgroup ${flagsOf({ '-g': gid, '-S': system })} ${name}`;
  if (tools === 'libuser') return sh`lgroupadd ${flagsOf({ '-g': gid, '-r': system })} ${name}`;
  const range = loginDefaults({ GID_MIN: gid_min, GID_MAX: gid_max });
  return sh`groupadd ${flagsOf({ '-g': gid, '-o': non_unique, '-r': system })} ${range} ${name}`;
}

function renumber({ tools, file }: State, { name, non_unique }: Args, gid: number) {
  if (!file) {
    return [sh`${tools === 'libuser' ? 'lgroupmod' : 'groupmod'} -g ${gid} ${flagsOf({ '-o': non_unique })} ${name}`];
  }
  const lines = textOf(file).split('\n');
  if (lines.some((line) => parseGroup(line)?.gid === gid)) throw new ModuleFailure(`GID '${gid}' already exists`);
  const isOwn = (line: string) => line.startsWith(`${name}:`);
  const fields = lines.find(isOwn)?.split(':');
  if (!fields) throw new ModuleFailure(`the group ${name} is not in /etc/group`);
  return planWrite(file, putLine(textOf(file), isOwn, fields.with(2, String(gid)).join(':'))).steps;
}

function planAbsent({ group, tools }: State, { name, state, force }: Args): Plan {
  const result = { name, state };
  if (!group) return { steps: [], result };
  const program = { shadow: 'groupdel', libuser: 'lgroupdel', busybox: 'delgroup' }[tools];
  return {
    steps: [sh`${program} ${flagsOf({ '-f': force })} ${name}`],
    finish: (replies) => ({ ...result, ...remarks(replies) }),
  };
}

function planPresent(current: State, args: Args): Plan {
  const { group, tools } = current;
  const { name, state, gid, system } = args;
  const describe = (found?: Group) => ({ name, state, system, gid: found?.gid });
  const renumbering = group && gid !== undefined && gid !== group.gid ? renumber(current, args, gid) : [];
  const steps = group ? renumbering : [create(tools, args)];
  return {
    steps: steps.length > 0 ? [...steps, lookUp(args)] : [],
    // As in Ansible, check mode says no more of creating or removing a group than that it is a change.
    result: group && describe(group),
    async finish(replies, host) {
      if (group) await host.renewSessions();
      const found = parseGroup(replies.at(-1)?.stdout ?? '');
      return { ...describe(found), ...remarks(replies.slice(0, -1)) };
    },
  };
}

function decide(current: State, args: Args): Plan {
  const { tools } = current;
  const { name, force, non_unique, gid_min, gid_max } = args;
  if (tools !== 'shadow') refuseWith(tools, { force, non_unique, gid_min, gid_max });
  return {
    ...(args.state === 'absent' ? planAbsent(current, args) : planPresent(current, args)),
    explain: ({ message }) => new ModuleFailure(message, { name }),
  };
}

export default defineModule({
  doc: 'Creates, renumbers and removes groups.',
  options,
  platforms: ['Linux'],
  fallback: ACCOUNTS_FALLBACK,
  readsAhead: true,
  read,
  decide,
});
