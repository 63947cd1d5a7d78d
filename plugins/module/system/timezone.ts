import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fromPlain,
  ModuleFailure,
  type Plan,
  type ReadOnlyHost,
  type Step,
  sh,
} from 'fettle/plugin';
import { type Survey, surveyHost } from '../facts/survey.ts';
import { type HostFile, planWrite, readFile, scratchName, textOf } from '../shared/index.ts';
import { needing, requireLinux } from './steps.ts';

export const options = defineOptions(
  {
    name: { type: 'str', doc: 'The time zone, such as `Europe/Berlin`.' },
    hwclock: { type: 'str', choices: ['local', 'UTC'], aliases: ['rtc'], doc: 'Which time the hardware clock keeps.' },
  },
  { requiredOneOf: [['name', 'hwclock']] },
);

type Args = ArgsOf<typeof options>;

const ZONES = '/usr/share/zoneinfo';
const LOCALTIME = '/etc/localtime';
const SYSTEMD = '/run/systemd/system';

interface State {
  readonly survey: Survey;
  /** Debian's and Alpine's record of the zone's name. */
  readonly record: HostFile;
}

async function read(host: ReadOnlyHost, { name = '' }: Args): Promise<State> {
  requireLinux((await host.platform()).kernel, 'setting the time zone');
  const zone = `${ZONES}/${name}`;
  const [record, survey] = await Promise.all([
    readFile(host, '/etc/timezone', { content: true, follow: true }),
    surveyHost(host, {
      files: ['/etc/adjtime'],
      links: [LOCALTIME],
      paths: [SYSTEMD, LOCALTIME, '/etc/debian_version', '/etc/alpine-release'],
      outputs: {
        zone: sh`[ -f ${zone} ] && read -r magic <${zone}; printf %.4s "$magic"`,
        copy: sh`[ ! -h ${LOCALTIME} ] && cmp -s ${LOCALTIME} ${zone} && echo yes`,
      },
    }),
  ]);
  if (name && (survey.output('zone') !== 'TZif' || name.includes('..'))) {
    throw new ModuleFailure(
      `given timezone "${name}" is not available`,
      {},
      `the zones are the files under ${ZONES}, from tzdata`,
    );
  }
  return { survey, record };
}

function zoneInUse({ survey }: State, wanted: string): string {
  const linked = survey.links.get(LOCALTIME)?.split('/zoneinfo/')[1];
  if (linked) return linked;
  if (!survey.paths.has(LOCALTIME)) return 'UTC';
  return survey.output('copy') ? wanted : 'n/a';
}

function zoneSteps({ survey, record }: State, name: string, isInUse: boolean): Step[] {
  const scratch = `/etc/${scratchName()}`;
  const link = sh`ln -s ${`${ZONES}/${name}`} ${scratch} && mv -f ${scratch} ${LOCALTIME} || { rm -f ${scratch}; exit 1; }`;
  // A container can have systemd and still no timedated.
  if (survey.paths.has(SYSTEMD)) return isInUse ? [] : [sh`timedatectl set-timezone ${name} || { ${link}; }`];
  const keepsRecord =
    record.status || survey.paths.has('/etc/debian_version') || survey.paths.has('/etc/alpine-release');
  const isRecorded = record.status ? textOf(record).trim() === name : isInUse;
  return [...(isInUse ? [] : [link]), ...(keepsRecord && !isRecorded ? planWrite(record, `${name}\n`).steps : [])];
}

function clockStep({ survey }: State, isLocal: boolean): Step {
  if (survey.paths.has(SYSTEMD)) return sh`timedatectl set-local-rtc ${isLocal ? 'yes' : 'no'}`;
  return sh`${needing('hwclock')}; hwclock --systohc ${isLocal ? '--localtime' : '--utc'}`;
}

export function decide(current: State, { name, hwclock }: Args): Plan<State> {
  const zone = name && zoneInUse(current, name);
  const clock = hwclock && (/^LOCAL$/m.test(current.survey.value('/etc/adjtime') ?? '') ? 'local' : 'UTC');
  const steps = [
    ...(name ? zoneSteps(current, name, zone === name) : []),
    ...(clock === hwclock ? [] : [clockStep(current, hwclock === 'local')]),
  ];
  return {
    steps,
    after: current,
    diff: { before: fromPlain({ name: zone, hwclock: clock }), after: fromPlain({ name, hwclock }) },
  };
}

export default defineModule({ doc: 'Sets the time zone.', options, read, decide });
