import { describeStatus, type PlainObject } from 'fettle/internal';
import {
  type ArgsOf,
  compileRegex,
  defineModule,
  defineOptions,
  interruptibly,
  ModuleFailure,
  type ModuleResult,
  readFile,
  type Script,
  sh,
  type TaskContext,
  textOf,
  Unsupported,
} from 'fettle/plugin';
import { knockFromController, knockFromHost, knockScript } from './wait/port.ts';

export const options = defineOptions(
  {
    port: { type: 'int', doc: 'A TCP port to watch.' },
    host: { type: 'str', default: '127.0.0.1', doc: 'The name or address that has the port.' },
    path: { type: 'path', doc: 'A file to watch.' },
    state: {
      type: 'str',
      choices: ['absent', 'drained', 'present', 'started', 'stopped'],
      default: 'started',
      doc: 'Wait until the port is open or the file exists, until that ends, or until the port has no connections.',
    },
    search_regex: { type: 'str', doc: 'A pattern that the file, or what the server says first, must also match.' },
    timeout: {
      type: 'int',
      default: 300,
      doc: 'Seconds until the task fails. With no port or path, seconds to sleep.',
    },
    delay: { type: 'int', default: 0, doc: 'Seconds before the first look.' },
    sleep: { type: 'int', default: 1, doc: 'Seconds between looks.' },
    connect_timeout: { type: 'int', default: 5, doc: 'Seconds for one attempt to connect.' },
    active_connection_states: {
      type: 'list',
      elements: 'str',
      default: ['ESTABLISHED', 'FIN_WAIT1', 'FIN_WAIT2', 'SYN_RECV', 'SYN_SENT', 'TIME_WAIT'],
      doc: 'The TCP states that drained counts.',
    },
    exclude_hosts: { type: 'list', elements: 'str', doc: 'Peers that drained does not count.' },
    msg: { type: 'str', doc: 'The message when time runs out.' },
  },
  { mutuallyExclusive: [['port', 'path']] },
);

type Args = ArgsOf<typeof options>;

/** Gives the fields to register once the wait is over, and undefined until then. */
type Look = (secondsLeft: number) => Promise<PlainObject | undefined>;

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  const started = Date.now();
  const elapsed = () => (Date.now() - started) / 1000;
  const look = await chooseLook(args, context);
  if (context.async === 'unattended') await leaveToHost(args, context);
  if (args.delay > 0) await context.wait(args.delay);
  if (!look) await context.wait(args.timeout);
  for (;;) {
    const found = look ? await look(args.timeout - elapsed()) : {};
    if (found) {
      const { state, port = null, path = null, search_regex = null } = args;
      const groups = { match_groups: [], match_groupdict: {} };
      return { state, port, path, search_regex, ...groups, ...found, elapsed: Math.floor(elapsed()) };
    }
    if (elapsed() >= args.timeout) {
      throw new ModuleFailure(args.msg ?? timeoutMessage(args), { elapsed: Math.floor(elapsed()) });
    }
    await context.wait(Math.min(args.sleep, args.timeout - elapsed()));
  }
}

async function leaveToHost(args: Args, { host }: TaskContext): Promise<void> {
  const { state, port = null, path = null } = args;
  if (args.search_regex || state === 'drained') {
    throw new Unsupported("fettle's wait_for cannot leave search_regex or drained to the host", 'set poll above 0');
  }
  const attempt = port && { host: args.host, port, connectSeconds: args.connect_timeout, listenSeconds: 0 };
  // This fails if the host has no way to try a port.
  if (attempt) await knockFromHost(attempt, host);
  const isThere = attempt ? sh`[ "$(${knockScript(attempt)})" = + ]` : path ? sh`[ -e ${path} ]` : undefined;
  const isOver = isThere && waitsForEnd(args) ? sh`! ${isThere}` : isThere;
  await host.apply([isOver ? waitUntil(isOver, args) : sh`sleep ${args.delay + args.timeout}`], {
    result: { changed: false, state, port, path, search_regex: null, match_groups: [], match_groupdict: {} },
    failure: { msg: args.msg ?? timeoutMessage(args) },
  });
}

/** The whole wait as one script, for a host that is left alone with it. It fails when time is up. */
const waitUntil = (isOver: Script, { timeout, delay, sleep }: Args) => sh`
  deadline=$(($(date +%s) + ${timeout}))
  sleep ${delay}
  until ${isOver}; do
    [ "$(date +%s)" -lt $deadline ] || exit 1
    sleep ${Math.max(sleep, 1)}
  done`;

const waitsForEnd = ({ state }: Args) => state === 'stopped' || state === 'absent';

async function chooseLook(args: Args, context: TaskContext): Promise<Look | undefined> {
  const { state, path, port } = args;
  if ((path && state === 'stopped') || (!port && state === 'drained')) {
    throw new ModuleFailure(`state=${state} should only be used for checking a port in the wait_for module`);
  }
  if (args.exclude_hosts && state !== 'drained') {
    throw new ModuleFailure('exclude_hosts should only be with state=drained');
  }
  if (path) return lookAtFile(path, args, context);
  if (!port) return undefined;
  if (port < 0 || port > 65535) throw new ModuleFailure(`port must be between 1 and 65535, not ${port}`);
  if (args.host.startsWith('-')) throw new ModuleFailure(`"${args.host}" is not a host name`);
  return state === 'drained' ? lookAtConnections(port, args, context) : lookAtPort(port, args, context);
}

function matcherOf({ search_regex }: Args, signal: AbortSignal): (text: string) => Promise<PlainObject | undefined> {
  const pattern = search_regex ? compileRegex(search_regex, { multiline: true }) : undefined;
  return async (text) => {
    if (!pattern) return {};
    const match = await interruptibly(signal, () => pattern.search(text));
    if (!match) return undefined;
    const named = Array.from(match.namedGroups(), ([name, group]) => [name, group ?? null] as const);
    return { match_groups: match.groups().map((group) => group ?? null), match_groupdict: new Map(named) };
  };
}

function lookAtFile(path: string, args: Args, { host, signal }: TaskContext): Look {
  const match = matcherOf(args, signal);
  return async () => {
    const file = await readFile(host, path, { follow: true, content: !!args.search_regex && !waitsForEnd(args) });
    if (waitsForEnd(args)) return file.status ? undefined : {};
    const groups = file.status ? await match(file.content ? textOf(file) : '') : undefined;
    return groups && { ...groups, ...describeStatus(file.status) };
  };
}

async function lookAtPort(port: number, args: Args, context: TaskContext): Promise<Look> {
  const match = matcherOf(args, context.signal);
  const isLocal = (await context.connectionDetails()).connection === 'local';
  // Most servers greet at once. One that is slower is given longer each time.
  let patience = args.search_regex && !waitsForEnd(args) ? 0.1 : 0;
  return async (secondsLeft) => {
    const connectSeconds = Math.max(1, Math.min(args.connect_timeout, Math.ceil(secondsLeft)));
    const attempt = {
      host: args.host,
      port,
      connectSeconds,
      listenSeconds: Math.min(patience, Math.max(secondsLeft, 0.1)),
    };
    const heard = await (isLocal ? knockFromController(attempt, context.signal) : knockFromHost(attempt, context.host));
    if (waitsForEnd(args)) return heard === undefined ? {} : undefined;
    if (heard === undefined) return undefined;
    patience *= 4;
    return match(heard);
  };
}

async function lookAtConnections(port: number, args: Args, { host }: TaskContext): Promise<Look> {
  const { addressesOf, checkStates, countConnections, readConnections } = await import('./wait/connections.ts');
  checkStates(args.active_connection_states);
  const { kernel } = await host.system();
  if (kernel !== 'Linux') throw new Unsupported(`fettle does not support the state drained on ${kernel}`);
  const names = [args.host, ...(args.exclude_hosts ?? [])];
  const [local = [], ...excluded] = await Promise.all(names.map((name) => addressesOf(host, name)));
  const watched = { port, local, excluded: excluded.flat(), states: args.active_connection_states };
  return async () => (countConnections(await readConnections(host), watched) === 0 ? {} : undefined);
}

function timeoutMessage(args: Args): string {
  const { path, search_regex, state } = args;
  const target = path ?? `${args.host}:${args.port}`;
  if (state === 'drained') return `Timeout when waiting for ${target} to drain`;
  if (waitsForEnd(args)) return `Timeout when waiting for ${target} to ${path ? 'be absent' : 'stop'}.`;
  if (search_regex) return `Timeout when waiting for search string ${search_regex} in ${target}`;
  return `Timeout when waiting for ${path ? 'file ' : ''}${target}`;
}

export default defineModule({
  doc: 'Waits for a port, a file or some time.',
  async: 'detaches',
  options,
  fallback: {
    when: 'for a port on a host with neither bash nor nc, and for `drained` on systems other than Linux',
    option: 'port',
  },
  run,
});
