import { coreName, surveyHost } from 'fettle/internal';
import {
  type ArgsOf,
  converge,
  type Dict,
  defineModule,
  defineOptions,
  ModuleFailure,
  type ReadOnlyHost,
  type TaskContext,
  Unsupported,
} from 'fettle/plugin';
import { INIT_NEEDS, managerByFiles, managerByProcess } from '../shared/init-system.ts';
import { planService, readService } from './services/init-scripts.ts';
import { freebsd, openbsd, openrc, sysv } from './services/inits.ts';
import { scriptOptions, serviceOptions, sysvOptions, unitOptions } from './services/request.ts';
import { refuseOptions } from './shared/refusals.ts';
import { manageUnit } from './systemd.ts';
import { planSysv } from './sysvinit.ts';

/** Ansible hands the task to the manager's own module, so roles give this one the options of those too. */
const options = defineOptions(
  {
    name: { type: 'str', aliases: ['service', 'unit'], doc: 'The service. Only systemd can do without it.' },
    ...serviceOptions,
    state: { ...serviceOptions.state, choices: [...serviceOptions.state.choices, 'running'] },
    ...scriptOptions,
    sleep: { type: 'int', doc: 'Seconds between the stop and the start of a restart.' },
    runlevel: { type: 'str', default: 'default', doc: 'The OpenRC run level that `enabled` is about.' },
    use: {
      type: 'str',
      default: 'auto',
      doc: 'The service manager, or the module for it, when it should not be detected.',
    },
    ...unitOptions,
    ...sysvOptions,
  },
  { requiredBy: { state: ['name'], enabled: ['name'], masked: ['name'] } },
);

/** Older Ansible also had the state `running`. */
function withModernState(args: ArgsOf<typeof options>, context: TaskContext) {
  if (args.state === 'running') context.warn('The state running is deprecated: use started.');
  return { ...args, state: args.state === 'running' ? ('started' as const) : args.state };
}

type Args = ReturnType<typeof withModernState>;

const NATIVE = ['systemd', 'sysvinit', 'openrc'];
/** These have modules of their own in community.general. */
const DELEGATED = ['runit', 'svc', 'openwrt_init', 'launchd'];

const INITS = new Map(Object.entries({ service: sysv, openrc, FreeBSD: freebsd, OpenBSD: openbsd }));

/** The manager to use, and the one to fall back on when process 1 is not a manager at all, as in most containers. */
async function detect(host: ReadOnlyHost) {
  const { kernel } = await host.system();
  const survey = await surveyHost(host, INIT_NEEDS);
  const installed = managerByFiles(survey, kernel);
  const isAsleep = installed === 'systemd' && !survey.paths.has('/run/systemd/system');
  const fallback = installed === 'bsdinit' ? kernel : isAsleep || installed === 'sysvinit' ? 'service' : installed;
  return { preferred: managerByProcess(survey) ?? installed, fallback };
}

async function chooseManager(use: string, host: ReadOnlyHost): Promise<string> {
  const named = coreName(use.toLowerCase())
    .replace(/^community\.general\./, '')
    .replace(/_service$/, '');
  const isKnown = (name: string) => NATIVE.includes(name) || DELEGATED.includes(name);
  if (isKnown(named)) return named;
  const { preferred, fallback } = await host.once(detect);
  return named === 'auto' && isKnown(preferred) ? preferred : fallback;
}

function withSystemd(args: Args, context: TaskContext) {
  const { pattern, sleep, runlevel } = args;
  const unused = { pattern, sleep, arguments: args.arguments, runlevel: runlevel !== 'default' };
  for (const [option, value] of Object.entries(unused))
    if (value) context.warn(`Ignoring "${option}" as it is not used in "systemd"`);
  return manageUnit(args, context);
}

function refuseOthersOptions(manager: string, args: Args): void {
  const reason = `where the service manager is ${manager === 'service' ? 'init scripts' : manager}`;
  const { runlevels, masked, force, daemon_reload, daemon_reexec, scope, user, no_block } = args;
  if (manager !== 'sysvinit') refuseOptions({ runlevels }, reason);
  if (manager === 'systemd') return;
  refuseOptions({ masked, force, daemon_reload, daemon_reexec, scope: scope !== 'system', user, no_block }, reason);
}

/** `use` is for Ansible's action plugin, and the state `running` is one that only fettle still accepts. */
function forPython(given: Dict): Dict {
  const passedOn = new Map([...given].filter(([name]) => name !== 'use'));
  return passedOn.get('state') === 'running' ? passedOn.set('state', 'started') : passedOn;
}

export default defineModule({
  doc: "Starts, stops and enables a service with the host's own service manager.",
  async: 'detaches',
  options,
  fallback: {
    when: 'for managers other than systemd, OpenRC, init scripts and those of FreeBSD and OpenBSD, and for `arguments` on OpenBSD',
    arguments: forPython,
  },
  readsAhead: true,
  supportsCheck: true,
  async run(given, context) {
    const modern = withModernState(given, context);
    const { name, state, enabled } = modern;
    const manager = await chooseManager(modern.use, context.host);
    refuseOthersOptions(manager, modern);
    if (manager === 'systemd') return withSystemd(modern, context);
    if (name === undefined || (state === undefined && enabled === undefined)) {
      throw new ModuleFailure('name is required, and one of the following: state, enabled');
    }
    const args = { ...modern, name };
    // The status comes from the service's own script, which may do anything.
    if (state !== undefined) context.inTurnOnly();
    if (DELEGATED.includes(manager)) return context.runModule(`community.general.${manager}`, { name, state, enabled });
    if (manager === 'sysvinit') {
      return converge(
        { read: (host) => readService(host, sysv, args), decide: planSysv },
        { sleep: 1, ...args },
        context,
      );
    }
    const init = INITS.get(manager);
    if (!init) throw new Unsupported(`fettle does not support the services of ${manager}`);
    if (init === openbsd && args.arguments)
      throw new Unsupported('fettle does not support the option arguments on OpenBSD');
    const request = init === openrc ? { ...args, runlevels: [args.runlevel] } : args;
    const read = (host: ReadOnlyHost) => readService(host, init, request);
    return converge({ read, decide: (service) => planService(service, init, request) }, request, context);
  },
});
