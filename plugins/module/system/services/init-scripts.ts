import { failedTo, shellSplit, surveyHost } from 'fettle/internal';
import { type Command, ModuleFailure, type Plan, type ReadOnlyHost, type Script, type Step, sh } from 'fettle/plugin';
import { supervised } from '../shared/supervised.ts';
import { type Action, actionFor, finalState, notFound, type ServiceState } from './request.ts';

export interface ScriptRequest {
  readonly name: string;
  readonly state?: ServiceState;
  readonly enabled?: boolean;
  readonly pattern?: string;
  readonly arguments?: string;
  /** Seconds between the stop and the start of a restart. */
  readonly sleep?: number;
  readonly runlevels?: readonly string[];
}

/** A service manager that runs one script for each service. Each method gives shell code. */
export interface Init {
  /** Otherwise a restart is a stop and a start, since not every script knows the word. */
  readonly knowsRestart?: true;
  /** As in Ansible, a service that is not installed counts as stopped and disabled, and not as a mistake. */
  readonly allowsMissing?: true;
  /** Succeeds when the service is installed. */
  exists(name: string): Script;
  /** The start of a command line that takes an action. */
  control(name: string): Script;
  /** Used in place of `control` to ask for the status, where that is cheaper. */
  script?(name: string): Script;
  /** Prints the run levels in which the service starts, one a line. */
  levels(name: string): Script;
  setEnabled(name: string, enabled: boolean, levels: readonly string[]): Script;
}

export interface Service {
  readonly isRunning: boolean;
  /** Its script gave no status, so it may be running all the same. */
  readonly isUnsure: boolean;
  readonly levels: readonly string[];
}

/** Some scripts answer `status` with success whatever they then say. */
const SAYS_STOPPED = /stop|is dead |dead but |could not access pid file|inactive|not running/;
/** By the LSB. Many scripts that have no `status` use the same codes, after their usage. */
const STOPPED_RCS = ['1', '2', '3'];

export async function readService(host: ReadOnlyHost, init: Init, request: ScriptRequest): Promise<Service> {
  const { name, state, pattern } = request;
  if (/^-|\//.test(name)) throw new ModuleFailure(`"${name}" is not the name of a service`);
  const status = pattern
    ? sh`ps auxww || ps`
    : sh`${(init.script ?? init.control)(name)} status ${argumentsOf(request)}`;
  const survey = await surveyHost(host, {
    outputs: {
      exists: sh`${init.exists(name)} || exit 0; echo yes`,
      levels: init.levels(name),
      status:
        state === undefined
          ? sh`:`
          : sh`${state === 'stopped' ? sh`{ ${status}; } 2>&1` : sh`{ ${status}; }`}; rc=$?; section rc; echo $rc`,
    },
  });
  const isWanted = request.enabled || (state !== undefined && state !== 'stopped');
  if (survey.output('exists') === '' && (isWanted || !init.allowsMissing)) throw notFound(name);
  const said = survey.lines('status');
  const [rc = ''] = survey.lines('rc');
  if (pattern && state !== undefined && rc !== '0') throw new ModuleFailure('pattern needs a working ps on the host');
  const saysStopped = said.length === 1 && SAYS_STOPPED.test(said.join().replaceAll(name, '').toLowerCase());
  const isRunning = pattern
    ? // On a local connection, fettle's own command line can hold the pattern.
      said.some((line) => line.includes(pattern) && !line.includes('pattern='))
    : rc === '0' && !saysStopped;
  const isStopped = !/usage/i.test(said.join()) && (saysStopped || STOPPED_RCS.includes(rc));
  const isUnsure = !pattern && !isRunning && !isStopped && survey.output('exists') !== '';
  return { isRunning, isUnsure, levels: survey.lines('levels') };
}

const argumentsOf = (request: ScriptRequest) => shellSplit(request.arguments ?? '');

function actionSteps(init: Init, { isRunning, isUnsure }: Service, request: ScriptRequest): Command[] {
  const { name, state, sleep } = request;
  const command = (action: Action) => sh`${init.control(name)} ${action} ${argumentsOf(request)}`;
  const step = (action: Action) => supervised(sh`exec ${command(action)}`);
  if (state !== 'restarted' || (init.knowsRestart && !sleep)) {
    const action = actionFor(state, isRunning || (isUnsure && state === 'stopped'));
    return action ? [step(action)] : [];
  }
  // A script whose status is wrong must still be stopped, but one that really is stopped may complain.
  const stop = isRunning ? sh`${command('stop')} || exit` : command('stop');
  // One step, so that neither a lost link nor Ctrl-C can come between its halves.
  return [supervised(sh`${stop}; ${sleep ? sh`sleep ${sleep};` : []} exec ${command('start')}`)];
}

export interface ServicePlan extends Plan {
  /** Whether the first step changes the run levels. Any others start or stop the service. */
  readonly switchesOver: boolean;
}

export function planService(service: Service, init: Init, request: ScriptRequest): ServicePlan {
  const { name, state, enabled, runlevels = [] } = request;
  const startsIn =
    runlevels.length > 0 ? runlevels.map((level) => service.levels.includes(level)) : [service.levels.length > 0];
  const switchesOver = enabled !== undefined && startsIn.includes(!enabled);
  const stopsBlindly = service.isUnsure && state === 'stopped';
  const action = actionFor(state, service.isRunning || stopsBlindly);
  const steps: Step[] = [
    ...(switchesOver ? [init.setEnabled(name, enabled, runlevels)] : []),
    ...actionSteps(init, service, request),
  ];
  const verbOf = (step: Step) => (switchesOver && step === steps[0] ? (enabled ? 'enable' : 'disable') : action);
  return {
    steps,
    switchesOver,
    warnings: stopsBlindly ? [`${name} gives no status, so it is stopped at every run; set pattern to avoid that`] : [],
    result: { name, enabled, state: finalState(state) },
    explain: (failure) => failedTo(`${verbOf(failure.step)} service ${name}`)(failure),
  };
}
