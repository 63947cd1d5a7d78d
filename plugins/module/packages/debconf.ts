import { flagsOf, missingProgram, NOT_FOUND_RC } from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  fromPlain,
  isList,
  ModuleFailure,
  type Plan,
  type ReadOnlyHost,
  sh,
  str,
  type TaskContext,
  textToBytes,
} from 'fettle/plugin';

export const options = defineOptions(
  {
    name: {
      type: 'str',
      required: true,
      aliases: ['pkg'],
      doc: 'The package. With no question, the task only reads its answers.',
    },
    question: { type: 'str', aliases: ['selection', 'setting'], doc: 'The question to answer.' },
    value: { type: 'raw', aliases: ['answer'], doc: 'The answer. For multiselect, a list.' },
    vtype: {
      type: 'str',
      choices: ['boolean', 'error', 'multiselect', 'note', 'password', 'seen', 'select', 'string', 'text', 'title'],
      doc: "The question's type. seen sets whether it counts as asked.",
    },
    unseen: { type: 'bool', default: false, doc: 'Leave the question to be asked, with the answer as its default.' },
  },
  { requiredTogether: [['question', 'vtype', 'value']] },
);

type Args = ArgsOf<typeof options>;

interface State {
  readonly answers: ReadonlyMap<string, string>;
  readonly seen: ReadonlySet<string>;
  /** The stored answer to a password question, which `answers` hides. */
  readonly password?: string;
}

const HIDDEN = '(password omitted)';

async function read(host: ReadOnlyHost, args: Args, context: TaskContext): Promise<State> {
  const { name, question = '', vtype } = args;
  if (vtype === 'password') {
    context.controller.secrets.add(answerOf(args));
    // debconf-communicate locks the database, and saves it.
    context.inTurnOnly();
  }
  if (/\s|^-/.test(name) || /\s/.test(question) || /[\r\n]/.test(answerOf(args))) {
    throw new ModuleFailure(
      'debconf cannot store a name or question with a space in it, or an answer of several lines',
    );
  }
  const [listing, stored] = await Promise.all([
    host.query(sh`exec debconf-show ${name}`, { missingRc: NOT_FOUND_RC }),
    vtype === 'password' ? host.probe(sh`printf 'GET %s\n' ${question} | debconf-communicate ${name}`) : undefined,
  ]);
  if (listing === null) throw missingProgram('debconf-show');
  const rows = [...listing.matchAll(/^([* ]) (\S+):(.*)$/gm)];
  return {
    answers: new Map(rows.map(([, , key = '', answer = '']) => [key, answer.trim()])),
    seen: new Set(rows.flatMap(([, mark, key = '']) => (mark === '*' ? key : []))),
    password: /^0 ?(.*)/.exec(stored?.stdout ?? '')?.[1],
  };
}

function answerOf({ value = '', vtype }: Args): string {
  if (vtype === 'multiselect' && isList(value)) return value.map(str).join(', ');
  return vtype === 'boolean' || vtype === 'seen' ? str(value).toLowerCase() : str(value);
}

function isAnswered({ answers, seen, password }: State, question: string, args: Args): boolean {
  const wanted = answerOf(args).trim();
  const current = answers.get(question);
  const choicesOf = (text: string) => text.split(/,\s*/).sort().join();
  if (current === undefined) return false;
  if (args.vtype === 'password') return password === wanted;
  if (args.vtype === 'seen') return String(seen.has(question)) === wanted;
  return args.vtype === 'multiselect' ? choicesOf(current) === choicesOf(wanted) : current === wanted;
}

function decide(state: State, args: Args): Plan {
  const { name, question, vtype } = args;
  if (!question || isAnswered(state, question, args)) {
    return { steps: [], result: { msg: '', current: new Map(state.answers) } };
  }
  const shown = vtype === 'password' ? HIDDEN : answerOf(args);
  // As in Ansible, the other answers are reported only beside a question that is new.
  const old = state.answers.get(question);
  const previous = new Map(old === undefined ? [...state.answers, [question, '']] : [[question, old]]);
  const line = textToBytes(`${name} ${question} ${vtype} ${answerOf(args)}\n`);
  return {
    steps: [sh`exec debconf-set-selections ${flagsOf({ '-u': args.unseen })}`.withInput(line)],
    result: { msg: '', current: fromPlain({ [question]: shown }), previous },
    diff: { before: previous, after: new Map(previous).set(question, shown) },
  };
}

export default defineModule({
  doc: "Answers a Debian package's configuration questions.",
  options,
  readsAhead: true,
  read,
  decide,
});
