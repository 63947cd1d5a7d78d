import {
  labelNew,
  linesWithEnds,
  nameOf,
  needing,
  orDefaultLabel,
  type Survey,
  scratchName,
  surveyHost,
} from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fromPlain,
  type HostFile,
  joinScripts,
  ModuleFailure,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  type Script,
  type Step,
  sh,
  textOf,
} from 'fettle/plugin';

const options = defineOptions(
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
        places: sh`command -v timedatectl; command -v hwclock`,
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

const programIn = (survey: Survey, name: string) =>
  survey.lines('places').find((path) => nameOf(path) === name) ?? name;

function zoneInUse({ survey }: State, wanted: string): string {
  const linked = survey.links.get(LOCALTIME)?.split('/zoneinfo/')[1];
  if (linked) return linked;
  if (!survey.paths.has(LOCALTIME)) return 'UTC';
  return survey.output('copy') ? wanted : 'n/a';
}

/** A step, with what `msg` says of it in Ansible's words. */
type Change = { readonly steps: readonly Step[]; readonly message?: string };

const executing = (command: Script, step = command): Change => ({ steps: [step], message: `executed \`${command}\`` });

function zoneChanges({ survey, record }: State, name: string, isInUse: boolean): Change[] {
  const scratch = `/etc/${scratchName()}`;
  const linking = [
    sh`ln -s ${`${ZONES}/${name}`} ${scratch}`,
    ...labelNew(record.platform, [scratch], orDefaultLabel(), [LOCALTIME]),
    sh`mv -f ${scratch} ${LOCALTIME}`,
  ];
  const link = sh`${joinScripts(linking, ' && ')} || { rm -f ${scratch}; exit 1; }`;
  if (survey.paths.has(SYSTEMD)) {
    const command = sh`${programIn(survey, 'timedatectl')} set-timezone ${name}`;
    // A container can have systemd and still no timedated.
    return isInUse ? [] : [executing(command, sh`${command} || { ${link}; }`)];
  }
  const keepsRecord =
    record.status || survey.paths.has('/etc/debian_version') || survey.paths.has('/etc/alpine-release');
  const isRecorded = record.status ? textOf(record).trim() === name : isInUse;
  const linked = isInUse ? [] : [{ steps: [link] }];
  if (!keepsRecord || isRecorded) return linked;
  const message = `Added 1 line and deleted ${linesWithEnds(textOf(record)).length} line(s) on ${record.path}`;
  return [...linked, { steps: planWrite(record, `${name}\n`, { labelFrom: 'folder' }).steps, message }];
}

function clockChange({ survey }: State, isLocal: boolean): Change {
  if (survey.paths.has(SYSTEMD)) {
    return executing(sh`${programIn(survey, 'timedatectl')} set-local-rtc ${isLocal ? 'yes' : 'no'}`);
  }
  const command = sh`${programIn(survey, 'hwclock')} --systohc ${isLocal ? '--localtime' : '--utc'}`;
  return executing(command, sh`${needing('hwclock')}; ${command}`);
}

function decide(current: State, { name, hwclock }: Args): Plan {
  const zone = name && zoneInUse(current, name);
  const clock = hwclock && (/^LOCAL$/m.test(current.survey.value('/etc/adjtime') ?? '') ? 'local' : 'UTC');
  const ofZone = name ? zoneChanges(current, name, zone === name) : [];
  const ofClock = clock === hwclock ? [] : [clockChange(current, hwclock === 'local')];
  const diff = { before: fromPlain({ name: zone, hwclock: clock }), after: fromPlain({ name, hwclock }) };
  return {
    // The clock comes last, since a local one is set by the zone in use. Ansible's `msg` names it first.
    steps: [...ofZone, ...ofClock].flatMap(({ steps }) => steps),
    // Ansible returns the diff whether or not it was asked for.
    result: { diff },
    diff,
    finish: () => ({ msg: [...ofClock, ...ofZone].flatMap(({ message }) => message ?? []).join('\n') || undefined }),
  };
}

export default defineModule({
  doc: 'Sets the time zone.',
  options,
  readsAhead: true,
  platforms: ['Linux'],
  fallback: { when: 'on systems other than Linux' },
  read,
  decide,
});
