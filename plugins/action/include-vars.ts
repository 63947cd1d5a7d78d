import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { flattenLayers, mergeDeeply } from 'fettle/internal';
import {
  type ActionContext,
  type ArgsOf,
  compileRegex,
  type Dict,
  defineAction,
  defineOptions,
  FettleError,
  interruptibly,
  isDict,
  ModuleFailure,
  str,
} from 'fettle/plugin';

const options = defineOptions(
  {
    file: { type: 'str', doc: 'The file to load. It is also looked for in vars/ folders.' },
    dir: { type: 'str', doc: 'A folder whose files are loaded, in order of name.' },
    name: { type: 'str', doc: 'Put the variables in one dict of this name.' },
    depth: { type: 'int', default: 0, doc: 'How many levels of `dir` to read; 0 means all.' },
    files_matching: { type: 'str', doc: 'Load only files whose name this regular expression is found in.' },
    ignore_files: {
      type: 'list',
      elements: 'str',
      default: [],
      doc: 'Skip files whose name ends in one of these regular expressions.',
    },
    extensions: {
      type: 'list',
      elements: 'str',
      default: ['json', 'yaml', 'yml'],
      doc: 'The extensions of the files in `dir`.',
    },
    ignore_unknown_extensions: { type: 'bool', default: false, doc: 'Skip other files in `dir` rather than fail.' },
    hash_behaviour: { type: 'str', choices: ['replace', 'merge'], doc: 'Whether dicts merge with those already set.' },
  },
  { freeForm: 'file', mutuallyExclusive: [['file', 'dir']], requiredOneOf: [['file', 'dir']] },
);
type Args = ArgsOf<typeof options>;

export default defineAction({
  doc: 'Loads variables for the host from YAML or JSON files.',
  readsAhead: true,
  controllerFile: { folder: 'vars', options: ['file', '_raw_params'], holds: 'variables', under: 'name' },
  options,
  async run(args, context) {
    const { hashBehaviour } = context.controller.settings;
    const merges = (args.hash_behaviour ?? hashBehaviour) === 'merge';
    try {
      const files =
        args.dir === undefined
          ? [context.findFile('vars', args.file?.trim() ?? '')]
          : await filesIn(args.dir, args, context);
      const layers = files.map((file) => ({ values: read(file, context), origin: file }));
      const all = layers.length === 1 && layers[0] ? layers[0].values : flattenLayers(layers, hashBehaviour);
      const named: Dict = args.name ? new Map([[args.name, all]]) : all;
      const variables = merges ? mergedWithCurrent(named, context) : named;
      context.setVariables(variables, 'include_vars');
      return { ansible_facts: variables, ansible_included_var_files: files };
    } catch (error) {
      if (!(error instanceof FettleError) || error.diagnostic.span) throw error;
      const fields = { ansible_facts: {}, ansible_included_var_files: [], message: error.message };
      throw new ModuleFailure(error.message, fields, error.diagnostic.hint);
    }
  },
});

function read(file: string, context: ActionContext): Dict {
  const { files } = context.controller;
  const data = files.readData(file) ?? new Map();
  if (!isDict(data)) throw new ModuleFailure(`${file} must hold a mapping of variables`);
  if (files.isEncrypted(file)) context.hideResult();
  return data;
}

function mergedWithCurrent(variables: Dict, { templar }: ActionContext): Dict {
  return new Map(
    Array.from(variables, ([name, value]) => [name, mergeDeeply(templar.scope.get(str(name)) ?? null, value)]),
  );
}

async function filesIn(dir: string, args: Args, { searchPath, controller, signal }: ActionContext): Promise<string[]> {
  const { config } = controller.settings;
  const candidates = searchPath.flatMap((base) => [config.path(dir, join(base, 'vars')), config.path(dir, base)]);
  const root = candidates.find(existsSync);
  if (!root) {
    throw new ModuleFailure(
      `the folder ${dir} does not exist`,
      {},
      `looked for ${[...new Set(candidates)].join(', ')}`,
    );
  }
  if (!statSync(root).isDirectory()) throw new ModuleFailure(`${root} is not a folder`);
  const roleMain = resolve(searchPath[0] ?? '', 'vars/main.yml');
  const isInRole = searchPath.length > 1 && existsSync(join(searchPath[0] ?? '', 'tasks'));
  // A role's vars/main.yml is loaded already, at its own level of precedence.
  const files = walk(root, args.depth || Number.POSITIVE_INFINITY).filter((file) => !(isInRole && file === roleMain));
  return interruptibly(signal, () => files.filter((file) => isWanted(file, args)));
}

/** A folder's own files come before those of its subfolders. */
function walk(folder: string, depth: number): string[] {
  const paths = readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
  const folders = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return [
    ...paths.filter((path) => !folders.includes(path)),
    ...(depth > 1 ? folders.flatMap((path) => walk(path, depth - 1)) : []),
  ];
}

function isWanted(
  file: string,
  { files_matching, ignore_files, extensions, ignore_unknown_extensions }: Args,
): boolean {
  const name = basename(file);
  if (files_matching && !compileRegex(files_matching).test(name)) return false;
  if (ignore_files.some((pattern) => compileRegex(`${pattern}$`).test(name))) return false;
  if (extensions.includes(extname(name).slice(1))) return true;
  if (ignore_unknown_extensions) return false;
  throw new ModuleFailure(
    `${file} does not end in one of ${extensions.join(', ')}`,
    {},
    'set ignore_unknown_extensions to skip it',
  );
}
