import { linesWithEnds, needing, type Survey, shellSplit, surveyHost } from 'fettle/internal';
import {
  type ArgsOf,
  appendLines,
  defineModule,
  defineOptions,
  type HostFile,
  ModuleFailure,
  type Plan,
  planWrite,
  type ReadOnlyHost,
  readFile,
  sh,
  textOf,
} from 'fettle/plugin';
import { words } from '../shared/fields.ts';
import { checkOneLine } from './shared/refusals.ts';

const options = defineOptions({
  name: { type: 'str', required: true, doc: 'The kernel module.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], doc: 'Whether it should be loaded now.' },
  params: { type: 'str', default: '', doc: 'Its parameters, as `a=1 b=2`.' },
  persistent: {
    type: 'str',
    default: 'disabled',
    choices: ['absent', 'disabled', 'present'],
    doc: 'Whether it is loaded at boot with these parameters. `disabled` leaves that as it is.',
  },
});

type Args = ArgsOf<typeof options>;

const LOAD_FOLDER = '/etc/modules-load.d';
const OPTIONS_FOLDER = '/etc/modprobe.d';

interface State {
  readonly isLoaded: boolean;
  /** The boot-time files that must change, with their new text. */
  readonly edits: readonly { readonly file: HostFile; readonly text: string }[];
}

/** The kernel makes no difference between - and _ in a module's name. */
const isNamed = (word: string | undefined, name: string) => word?.replaceAll('-', '_') === name.replaceAll('-', '_');

function isLoaded(survey: Survey, name: string): boolean {
  const loaded = (survey.value('/proc/modules') ?? '').split('\n').map((line) => words(line)[0]);
  const builtIn = survey.lines('built-in').map((path) => /([^/]+)\.ko$/.exec(path)?.[1]);
  return [...loaded, ...builtIn].some((module) => isNamed(module, name));
}

type Edit = (text: string) => string;

/** The edits that make the lines about the module, over all of a folder's files, say `wanted`. */
function editsIn(
  survey: Survey,
  folder: string,
  name: string,
  wanted: readonly string[],
  valuesOf: (line: string) => string[],
) {
  const files = [...survey.files].filter(([path]) => path.startsWith(`${folder}/`));
  const present = new Set(files.flatMap(([, text]) => text.split('\n').flatMap(valuesOf)));
  const edits = new Map<string, Edit>();
  if (present.size === new Set(wanted).size && wanted.every((value) => present.has(value))) return edits;
  const commentOut: Edit = (text) =>
    linesWithEnds(text)
      .map((line) => (valuesOf(line).length > 0 ? `#${line}` : line))
      .join('');
  for (const [path, text] of files) if (commentOut(text) !== text) edits.set(path, commentOut);
  const lines = folder === LOAD_FOLDER ? wanted : wanted.map((value) => `options ${name} ${value}`);
  if (lines.length > 0) edits.set(`${folder}/${name}.conf`, (text) => appendLines(commentOut(text), lines));
  return edits;
}

function bootEdits(survey: Survey, { name, params, persistent }: Args): [string, Edit][] {
  if (persistent === 'disabled') return [];
  const stays = persistent === 'present';
  const loads = (line: string) => (isNamed(words(line)[0], name) ? [name] : []);
  const parameters = (line: string) => {
    const [keyword, module, ...values] = words(line.replace(/#.*/, ''));
    return keyword === 'options' && isNamed(module, name) ? values : [];
  };
  return [
    ...editsIn(survey, LOAD_FOLDER, name, stays ? [name] : [], loads),
    ...editsIn(survey, OPTIONS_FOLDER, name, stays ? words(params) : [], parameters),
  ];
}

async function read(host: ReadOnlyHost, args: Args): Promise<State> {
  if (!/^\w[\w.:-]*$/.test(args.name)) throw new ModuleFailure(`"${args.name}" is not the name of a kernel module`);
  checkOneLine({ params: args.params.trim() });
  const survey = await surveyHost(host, {
    files: [
      '/proc/modules',
      ...(args.persistent === 'disabled' ? [] : [`${LOAD_FOLDER}/*.conf`, `${OPTIONS_FOLDER}/*.conf`]),
    ],
    paths: ['/proc/self'],
    outputs: {
      'built-in': sh`read -r release </proc/sys/kernel/osrelease; cat "/lib/modules/$release/modules.builtin"`,
    },
  });
  // A kernel that cannot load modules has no /proc/modules either.
  if (!survey.paths.has('/proc/self')) {
    throw new ModuleFailure('cannot tell which kernel modules are loaded, since /proc is not mounted');
  }
  const edits = bootEdits(survey, args).map(async ([path, edit]) => {
    const file = await readFile(host, path, { content: true, follow: true });
    return { file, text: edit(textOf(file)) };
  });
  return { isLoaded: isLoaded(survey, args.name), edits: await Promise.all(edits) };
}

function decide(current: State, { name, state, params }: Args): Plan {
  const wanted = state === 'present';
  const command = wanted ? sh`modprobe ${name} ${shellSplit(params)}` : sh`modprobe -r ${name}`;
  const result = { name, params, state };
  return {
    steps: [
      ...(current.isLoaded === wanted ? [] : [sh`${needing('modprobe')}; ${command}`]),
      ...current.edits.flatMap(
        ({ file, text }) => planWrite(file, text, { createParents: true, labelFrom: 'folder' }).steps,
      ),
    ],
    result,
    explain: ({ message, reply }) => new ModuleFailure(message, { ...result, rc: reply.rc }),
  };
}

export default defineModule({
  doc: 'Loads and unloads kernel modules.',
  options,
  readsAhead: true,
  platforms: ['Linux'],
  read,
  decide,
});
