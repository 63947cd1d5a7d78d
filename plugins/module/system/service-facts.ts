import { type PlainObject, type Survey, surveyHost } from 'fettle/internal';
import { defineModule, defineOptions, ModuleFailure, sh, Unsupported } from 'fettle/plugin';
import { askHost } from '../shared/ask-host.ts';
import { words } from '../shared/fields.ts';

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
    const survey = await surveyHost(host, { outputs: { services: sh`${askHost('services')}` } });
    if (survey.outputs.has('unanswered'))
      throw new ModuleFailure('systemd runs here, but systemctl cannot list its units');
    const services = [...sysvServices(survey), ...openrcServices(survey), ...systemdServices(survey)];
    if (services.length === 0) return { skipped: true, msg: 'Failed to find any services.' };
    return { ansible_facts: { services: Object.fromEntries(services.map((service) => [service.name, service])) } };
  },
});
