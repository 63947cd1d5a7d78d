import { failedTo, flagsOf, missingProgram, notUnderstood, surveyHost } from 'fettle/internal';
import { type Dict, ModuleFailure, type Plan, type ReadOnlyHost, type Script, type Step, sh } from 'fettle/plugin';
import { supervised } from '../shared/supervised.ts';
import { actionFor, finalState, notFound, type ServiceState } from './request.ts';

export interface Manager {
  readonly scope?: 'system' | 'user' | 'global';
  readonly force?: boolean;
  readonly no_block?: boolean;
}

export interface UnitRequest extends Manager {
  readonly name: string;
  readonly state?: ServiceState;
  readonly enabled?: boolean;
  readonly masked?: boolean;
}

export interface Unit {
  /** From `systemctl show`. Empty when no manager answers. */
  readonly properties: Dict;
  /** From `systemctl is-enabled`, when that was asked and knew the unit. */
  readonly fileState?: string;
  readonly hasInitScript: boolean;
  /** In a chroot, or told so by SYSTEMD_OFFLINE. */
  readonly isOffline: boolean;
  /** Why the manager did not answer. */
  readonly complaint: string;
}

export const IS_OFFLINE = sh`{ [ "$SYSTEMD_OFFLINE" = 1 ] || { [ -d /proc/1/root/. ] && ! [ / -ef /proc/1/root/. ]; }; }`;

/** The start of a command line. */
export function systemctl({ scope = 'system', force, no_block }: Manager): Script {
  const flags = flagsOf({ [`--${scope}`]: scope !== 'system', '--force': force, '--no-block': no_block });
  // A session that sudo started has no login of its own to set this.
  const bus = scope === 'user' ? sh`XDG_RUNTIME_DIR=\${XDG_RUNTIME_DIR:-/run/user/$(id -u)} ` : sh``;
  return sh`${bus}systemctl ${flags}`;
}

/** A command's value can go on over several lines, up to its closing brace. */
function parseProperties(text: string): Dict {
  const lines = text.matchAll(/^(?:(Exec\w+)=(\{(?:.|\n)*?\}) *$|(\w+)=(.*))/gm);
  return new Map(
    Array.from(lines, ([, exec, command, name, value]) => [exec ?? name ?? '', (command ?? value ?? '').trim()]),
  );
}

const FILE_STATE =
  /^((enabled|linked|masked)(-runtime)?|alias|static|indirect|disabled|generated|transient|bad|not-found)$/;
/** Before version 253 there was no state for this. */
const NO_UNIT_FILE = /unit file state.*: No such file or directory|^Unit .* (not found|not be found|does not exist)/m;

/** The manager's own UnitFileState is not used: it stays stale until a reload when links are made by other means. */
export async function readUnit(host: ReadOnlyHost, request: UnitRequest): Promise<Unit> {
  const { name, scope } = request;
  const wildcard = /[*?[]/.exec(name)?.[0];
  if (wildcard) throw new ModuleFailure(`a unit's name cannot be a pattern, but ${name} has "${wildcard}"`);
  const command = systemctl({ scope });
  const asksFileState = request.enabled !== undefined || request.masked !== undefined;
  const fileState = sh`state=$(${command} is-enabled -- ${name} 2>&1); printf '%s\n' "$state"
case $state in *indirect) section enabling; ${command} is-enabled --full -- ${name}; esac`;
  const survey = await surveyHost(host, {
    programs: ['systemctl'],
    outputs: {
      show: sh`silent=; ${command} show -- ${name} 2>&1 || silent=1`,
      offline: sh`${IS_OFFLINE} && echo yes && silent=1`,
      file: asksFileState ? fileState : sh`[ -z "$silent" ] || { ${fileState}; }`,
      script: sh`[ -f ${`/etc/init.d/${name.replace(/\.service$/, '')}`} ] && echo yes`,
    },
  });
  if (!survey.programs.has('systemctl')) throw missingProgram('systemctl');
  // A unit that only enables others, or a template, is "indirect" either way. It is enabled when it has made links.
  const said =
    survey.lines('enabling').length > 1 ? 'enabled' : survey.lines('file').findLast((line) => FILE_STATE.test(line));
  if (asksFileState && said === undefined && !NO_UNIT_FILE.test(survey.output('file'))) {
    throw notUnderstood('systemctl is-enabled', survey.output('file'));
  }
  return {
    properties: parseProperties(survey.output('show')),
    fileState: said === 'not-found' ? undefined : said,
    hasInitScript: survey.output('script') !== '',
    isOffline: survey.output('offline') !== '',
    complaint: survey.output('show').trim(),
  };
}

function exists({ properties, fileState, hasInitScript }: Unit): boolean {
  const loadState = properties.get('LoadState');
  return (loadState !== undefined && loadState !== 'not-found') || fileState !== undefined || hasInitScript;
}

function needsEnabling({ fileState = 'disabled', properties }: Unit, enabled: boolean): boolean {
  const state = fileState === 'alias' ? (properties.get('UnitFileState') ?? 'enabled') : fileState;
  // These have no [Install] section, so neither command would do anything.
  if (state === 'static' || state === 'generated' || state === 'transient') return false;
  return (state === 'enabled') !== enabled;
}

/** The systemctl commands that change the unit's links, in order. */
function fileVerbs(unit: Unit, { enabled, masked }: UnitRequest): string[] {
  const isMasked = unit.fileState?.startsWith('masked') ?? false;
  const unmask = masked === false && isMasked;
  // A mask hides whether the unit is enabled.
  const switchOver = enabled !== undefined && (unmask || needsEnabling(unit, enabled));
  return flagsOf({ unmask, [enabled ? 'enable' : 'disable']: switchOver, mask: masked && !isMasked });
}

/** As in Ansible, a unit that does not exist can be masked, and the rest of the task then fails. */
function planMissing(request: UnitRequest): Plan {
  const missing = notFound(request.name);
  if (!request.masked) throw missing;
  const result = { failed: true, msg: missing.message };
  return {
    steps: [sh`${systemctl(request)} mask -- ${request.name}`],
    result,
    dryRun: { result: { ...result, changed: false } },
    finish: () => Promise.reject(missing),
  };
}

export function planUnit(unit: Unit, request: UnitRequest): Plan {
  const { name, state, enabled } = request;
  const activeState = unit.properties.get('ActiveState');
  const isKnown = activeState !== undefined;
  if (state !== undefined && !isKnown && !unit.isOffline && (exists(unit) || request.scope === 'user')) {
    throw new ModuleFailure(`Service is in unknown state: ${unit.complaint}`, { status: unit.properties });
  }
  if (!exists(unit) && (state !== undefined || enabled !== undefined)) return planMissing(request);
  // A state that is not known to be the wanted one is acted on.
  const isRunning =
    state === 'stopped'
      ? !['inactive', 'failed'].includes(`${activeState}`)
      : ['active', 'activating', 'reloading', 'refreshing'].includes(`${activeState}`);
  const action = isKnown ? actionFor(state, isRunning) : undefined;
  const verbs = fileVerbs(unit, request);
  const command = (verb: string) => sh`${systemctl(request)} ${verb} -- ${name}`;
  const steps: Step[] = [...verbs.map(command), ...(action ? [supervised(command(action))] : [])];
  return {
    steps,
    result: { name, enabled, state: finalState(state), status: unit.properties },
    warnings:
      state !== undefined && !isKnown ? [`systemd is offline here, so the state of ${name} was left alone`] : [],
    explain: (failure) => failedTo(`${verbs[steps.indexOf(failure.step)] ?? action} service ${name}`)(failure),
  };
}
