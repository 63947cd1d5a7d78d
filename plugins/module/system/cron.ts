import { posix } from 'node:path';
import { lstrip, rstrip, splitLines } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  ModuleFailure,
  type Plan,
  sh,
  textToBytes,
  Unsupported,
} from 'fettle/plugin';
import * as crontab from './cron/crontab.ts';
import { readCronFile, readUserCrontab, type Store } from './cron/stores.ts';
import { checkOneLine } from './shared/refusals.ts';

const options = defineOptions(
  {
    name: {
      type: 'str',
      required: true,
      doc: 'Names the job in a comment above it; with `env`, the name of the variable.',
    },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'], doc: 'Whether it should be there.' },
    job: { type: 'str', aliases: ['value'], doc: "The command; with `env`, the variable's value." },
    user: {
      type: 'str',
      doc: 'Whose crontab it is; with `cron_file`, who runs the job. The default is the connected user.',
    },
    cron_file: { type: 'path', doc: "A file to use in place of a user's crontab, relative to /etc/cron.d." },
    minute: { type: 'str', default: '*', doc: 'The minutes, as in crontab(5).' },
    hour: { type: 'str', default: '*', doc: 'The hours.' },
    day: { type: 'str', default: '*', aliases: ['dom'], doc: 'The days of the month.' },
    month: { type: 'str', default: '*', doc: 'The months.' },
    weekday: { type: 'str', default: '*', aliases: ['dow'], doc: 'The days of the week.' },
    special_time: {
      type: 'str',
      choices: ['annually', 'daily', 'hourly', 'monthly', 'reboot', 'weekly', 'yearly'],
      doc: 'A schedule by name, in place of the five fields.',
    },
    reboot: { type: 'bool', doc: 'Run the job at boot.', deprecated: 'use special_time: reboot.' },
    disabled: { type: 'bool', default: false, doc: 'Keep the job, commented out.' },
    env: { type: 'bool', default: false, doc: 'Manage a variable instead of a job. A new one goes at the top.' },
    insertafter: { type: 'str', doc: 'Put a new variable after this one.' },
    insertbefore: { type: 'str', doc: 'Put a new variable before this one.' },
    backup: { type: 'bool', default: false, doc: 'Save the old crontab in a temporary file, named by `backup_file`.' },
  },
  { mutuallyExclusive: [['insertafter', 'insertbefore']], requiredIf: [['state', 'present', ['job']]] },
);

type Args = ArgsOf<typeof options>;

const timesOf = ({ minute, hour, day, month, weekday }: Args) => [minute, hour, day, month, weekday];
const specialTime = ({ special_time, reboot }: Args) => special_time ?? (reboot ? 'reboot' : undefined);
/** A YAML block scalar ends in a line break. */
const commandOf = ({ job = '' }: Args) => lstrip(rstrip(job, '\r\n'), '\r\n');

function check(args: Args): void {
  const { name, user, cron_file, env, state } = args;
  checkOneLine({ name, user, job: state === 'present' ? commandOf(args) : '', 'a time': timesOf(args).join() });
  const faults = {
    'special_time cannot be combined with minute, hour, day, month or weekday':
      specialTime(args) && timesOf(args).some((time) => time !== '*'),
    'cron_file needs user, to say who runs the job': cron_file && state === 'present' && !user,
    'cron_file cannot be /etc/crontab, which belongs to the system': cron_file === '/etc/crontab',
    'insertafter and insertbefore apply only with env':
      (args.insertafter || args.insertbefore) && !env && state === 'present',
    'the name of a variable cannot contain a space': env && name.includes(' '),
  };
  const [fault] = Object.entries(faults).find(([, applies]) => applies) ?? [];
  if (fault) throw new ModuleFailure(fault);
}

function jobLine(args: Args): string {
  const schedule = specialTime(args) ? [`@${specialTime(args)}`] : timesOf(args);
  return (args.disabled ? '#' : '') + [...schedule, ...(args.cron_file ? [args.user] : []), commandOf(args)].join(' ');
}

function edit(lines: readonly string[], args: Args): string[] {
  const { name, env } = args;
  if (args.state === 'absent') return env ? crontab.withoutVariable(lines, name) : crontab.withoutJob(lines, name);
  return env ? crontab.withVariable(lines, name, commandOf(args), args) : crontab.withJob(lines, name, jobLine(args));
}

const BACKUP = sh`copy=$(mktemp "\${TMPDIR:-/tmp}/crontabXXXXXXXX") && cat >"$copy" && printf %s "$copy"`;

function decide(store: Store, args: Args): Plan {
  const { cron_file } = args;
  const before = splitLines(store.text, 'unix');
  const lines = edit(before, args);
  const isUnfinished = store.text !== '' && !store.text.endsWith('\n');
  const result = {
    jobs: crontab.jobNames(lines),
    envs: crontab.variableNames(lines),
    cron_file: cron_file || undefined,
  };
  if (!isUnfinished && lines.join('\n') === before.join('\n')) return { steps: [], result };
  const removes = cron_file && lines.every((line) => line.trim() === '');
  const text = removes ? '' : crontab.formatCrontab(lines);
  const isIgnoredName = cron_file && !/^[\w-]+$/.test(posix.basename(cron_file));
  return {
    steps: [...(args.backup ? [BACKUP.withInput(textToBytes(store.text))] : []), ...store.write(text)],
    result: removes ? { cron_file, state: 'absent' } : result,
    finish: ([backup]) => ({ backup_file: args.backup ? backup?.stdout : undefined }),
    diff: {
      before: store.text,
      after: text,
      beforeHeader: store.title,
      afterHeader: removes ? '/dev/null' : store.title,
    },
    warnings: isIgnoredName ? [`cron may ignore ${cron_file}: its name should be only letters, digits, _ and -`] : [],
  };
}

export default defineModule({
  doc: 'Manages the jobs and variables of a crontab.',
  options,
  readsAhead: true,
  fallback: { when: 'on AIX, HP-UX and Solaris' },
  async read(host, args) {
    check(args);
    const { kernel } = await host.system();
    if (['AIX', 'HP-UX', 'SunOS'].includes(kernel))
      throw new Unsupported(`fettle does not support the crontab of ${kernel}`);
    return args.cron_file ? readCronFile(host, args.cron_file) : readUserCrontab(host, args.user);
  },
  decide,
});
