import { type PlainObject, type Survey, surveyHost } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure, sh, Unsupported } from 'fettle/plugin';
import { words } from '../shared/fields.ts';

/**
 * Unit files that are not loaded are asked about together, in the order in which they were listed. A pattern takes half
 * the time of `--type`, with which the manager works out the state of every other kind of unit file too.
 */
const SYSTEMD = sh`if [ -d /run/systemd/system ]; then
  list() { systemctl "$1" --all --no-legend --no-pager --plain --full '*.service'; }
  units=$(list list-units) || section unanswered; printf '%s\n' "$units"
  section unit-files; files=$(list list-unit-files); printf '%s\n' "$files"
  section unloaded; set -f --; IFS='
'
  for line in $files; do
    unit=\${line%% *}
    case $unit in (*@.service) continue; esac
    case "$IFS$units" in (*"$IFS$unit "*) ;; (*) set -- "$@" "$unit"; printf '%s\n' "$unit"; esac
  done
  unset IFS; set +f
  section activity; [ $# = 0 ] || systemctl is-active -- "$@"
fi`;

const SCRIPTS = sh`if have rc-status; then
  section openrc; rc-status --all --nocolor; section levels; rc-update show -v
elif have chkconfig; then
  section chkconfig
  chkconfig --list | while read -r name levels; do
    [ -x "/etc/init.d/$name" ] || continue
    service "$name" status </dev/null >/dev/null; echo "$name $? $levels"
  done
elif [ -d /etc/init.d ] && have service; then
  section sysv; service --status-all
fi`;

/** Both halves mostly wait for other processes, so they run side by side. */
const BOTH = sh`{ ${SCRIPTS}; } | { units=$(${SYSTEMD}); cat; section systemd; printf '%s\n' "$units"; }`;

type Service = PlainObject & { name: string };

/** As in Ansible, `status` is the unit file's state unless the unit is broken, and `state` has two sets of words. */
function systemdServices(survey: Survey): Service[] {
  const services = new Map<string, { state: string; status: string }>();
  const isBroken = (word: string) => ['not-found', 'masked', 'failed'].includes(word);
  for (const [name = '', load = '', active = '', sub] of survey.lines('systemd').map(words)) {
    services.set(name, { state: sub === 'running' ? 'running' : 'stopped', status: isBroken(load) ? load : active });
  }
  const activity = survey.lines('activity');
  const unloaded = new Map(survey.lines('unloaded').map((name, i) => [name, activity[i]]));
  for (const [name = '', status = ''] of survey.lines('unit-files').map(words)) {
    const loaded = services.get(name);
    if (!loaded) services.set(name, { state: unloaded.get(name) ?? 'unknown', status });
    else if (!isBroken(loaded.status)) loaded.status = status;
  }
  return Array.from(services, ([name, facts]) => ({ name, ...facts, source: 'systemd' }));
}

function sysvServices(survey: Survey): Service[] {
  const stateOf = (isRunning: boolean) => (isRunning ? 'running' : 'stopped');
  const listed = survey.output('sysv').matchAll(/^\s*\[ ([+-]) \]\s+(.+)$/gm);
  return [
    ...Array.from(listed, ([, sign, name = '']) => ({ name, state: stateOf(sign === '+'), source: 'sysv' })),
    ...survey
      .lines('chkconfig')
      .map(words)
      .map(([name = '', rc, ...levels]) => ({
        name,
        state: stateOf(rc === '0'),
        status: levels.includes('3:on') ? 'enabled' : 'disabled',
        source: 'sysv',
      })),
  ];
}

function openrcServices(survey: Survey): Service[] {
  const states = new Map(
    Array.from(survey.output('openrc').matchAll(/^ (\S+) +\[ +(\w+)/gm), ([, name, state]) => [name, state]),
  );
  return survey
    .lines('levels')
    .map(words)
    .map(([name = '', , ...levels]) => ({
      name,
      runlevels: levels.length > 0 ? levels : null,
      state: states.get(name) ?? 'stopped',
      source: 'openrc',
    }));
}

export default defineModule({
  doc: 'Lists the services of the host, with their states, as the fact `services`.',
  async: 'detaches',
  options: defineOptions({}),
  fallback: { when: 'on AIX, FreeBSD and OpenBSD' },
  supportsCheck: true,
  async run(_, { host }) {
    const { kernel } = await host.system();
    if (['AIX', 'FreeBSD', 'OpenBSD'].includes(kernel))
      throw new Unsupported(`fettle cannot list the services of ${kernel}`);
    const survey = await surveyHost(host, { outputs: { services: BOTH } });
    if (survey.outputs.has('unanswered'))
      throw new ModuleFailure('systemd runs here, but systemctl cannot list its units');
    const services = [...sysvServices(survey), ...openrcServices(survey), ...systemdServices(survey)];
    if (services.length === 0) return { skipped: true, msg: 'Failed to find any services.' };
    return { ansible_facts: { services: Object.fromEntries(services.map((service) => [service.name, service])) } };
  },
});
