import { linesWithEnds } from 'fettle/internal';
import {
  type ArgsOf,
  backupOption,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  putLine,
  readFile,
  textOf,
} from 'fettle/plugin';
import { words } from '../shared/fields.ts';
import { checkOneLine } from './shared/refusals.ts';

const options = defineOptions({
  domain: { type: 'str', required: true, doc: 'Whom the limit is for: a user, `@group`, `*` or a range of ids.' },
  limit_type: { type: 'str', required: true, choices: ['hard', 'soft', '-'], doc: 'Which limit; `-` is both.' },
  limit_item: {
    type: 'str',
    required: true,
    // biome-ignore format: one name a line would fill a page
    choices: [
        'as', 'chroot', 'core', 'cpu', 'data', 'fsize', 'locks', 'maxlogins', 'maxsyslogins', 'memlock', 'msgqueue',
        'nice', 'nofile', 'nproc', 'priority', 'rss', 'rtprio', 'sigpending', 'stack',
      ],
    doc: 'The resource, as in limits.conf(5).',
  },
  value: { type: 'str', required: true, doc: 'A number, or `unlimited`.' },
  use_min: { type: 'bool', default: false, doc: 'Keep the value in the file if it is lower.' },
  use_max: { type: 'bool', default: false, doc: 'Keep the value in the file if it is higher.' },
  comment: { type: 'str', default: '', doc: 'A comment for the line, written when the value changes.' },
  dest: { type: 'str', default: '/etc/security/limits.conf', doc: 'The file. It is created if it is missing.' },
  ...backupOption,
});

type Args = ArgsOf<typeof options>;

const isPriority = (item: string) => item === 'nice' || item === 'priority';

function amount(value: string, item: string): number {
  return !isPriority(item) && ['unlimited', 'infinity', '-1'].includes(value)
    ? Number.POSITIVE_INFINITY
    : Number(value);
}

function check({ domain, value, limit_item, comment, use_min, use_max }: Args): void {
  checkOneLine({ comment });
  if (use_min && use_max) throw new ModuleFailure('use_min and use_max cannot both be set');
  if (!/^[^\s#]+$/.test(domain)) throw new ModuleFailure(`"${domain}" is not a domain of limits.conf`);
  if (isPriority(limit_item)) {
    if (!/^(-20|-?1?\d)$/.test(value)) throw new ModuleFailure(`the value of ${limit_item} must be from -20 to 19`);
  } else if (!/^(\d+|unlimited|infinity|-1)$/.test(value) && !(limit_item === 'chroot' && /^\/\S*$/.test(value))) {
    throw new ModuleFailure(`the value of ${limit_item} must be a number, or "unlimited"`);
  }
}

function keepsValue(old: string, { value, limit_item, use_min, use_max }: Args): boolean {
  const [now, wanted] = [amount(old, limit_item), amount(value, limit_item)];
  return old === value || (use_min && now <= wanted) || (use_max && now >= wanted);
}

function decide(file: HostFile, args: Args): Plan {
  check(args);
  const key = [args.domain, args.limit_type, args.limit_item];
  const fieldsOf = (line: string) => words(line.split('#')[0]);
  const matches = (line: string) => fieldsOf(line).slice(0, 3).join(' ') === key.join(' ');
  const old = linesWithEnds(textOf(file)).findLast(matches);
  const diffTo = (after: string) => ({ before: textOf(file), after });
  if (old && keepsValue(fieldsOf(old)[3] ?? '', args))
    return { steps: [], result: { msg: old, diff: diffTo(textOf(file)) } };
  const comment = args.comment || /#(.*)/.exec(old ?? '')?.[1];
  const line = [...key, args.value, ...(comment ? [`#${comment}`] : [])].join('\t');
  const text = putLine(textOf(file), matches, line);
  const plan = planWrite(file, text, { backup: args.backup, labelFrom: 'folder' });
  return {
    ...plan,
    result: { msg: `${line}\n`, diff: diffTo(text) },
    finish: async (replies, host) => ({ backup_file: (await plan.finish?.(replies, host))?.backup_file }),
    diff: diffTo(text),
  };
}

export default defineModule({
  doc: 'Sets a resource limit in limits.conf.',
  options,
  readsAhead: true,
  read: (host, { dest }) => readFile(host, dest, { content: true, follow: true }),
  decide,
});
