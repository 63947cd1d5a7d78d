import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { loadYamlDocuments } from '../formats/yaml/load.ts';
import type { ReplacedAction } from '../loader/replaced-actions.ts';
import { searchFile } from '../plugin/find-file.ts';
import { ModuleFailure, type RunModule, type TaskContext } from '../plugin/module.ts';
import { defineOptions } from '../plugin/options/options.ts';
import { openTemplateFile } from '../plugin/template-file.ts';
import { parseBoolean } from '../values/boolean.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import { isVault } from '../vault/envelope.ts';
import { type Loan, lendToHost } from './host-copy.ts';

interface Task {
  /** Without its collection. */
  readonly module: string;
  /** To be changed in place. */
  readonly args: Map<Value, Value>;
  readonly context: TaskContext;
  /** Whether the module can read the controller's files. */
  readonly isLocal: boolean;
  /** Gives the path of a copy of a controller file, decrypted, that lasts as long as the task. */
  send(path: string): Promise<string>;
}

const PREPARE: Record<ReplacedAction, (task: Task) => unknown> = {
  'amazon.aws.s3_object'({ args, context, isLocal }) {
    const src = args.get('src');
    const found = isLocal && typeof src === 'string' && src && searchFile(context.searchPath, 'files', src);
    if (found) args.set('src', resolve(found));
  },

  async 'ansible.posix.patch'({ args, context, send }) {
    if (parseBoolean(args.get('remote_src') ?? false)) return;
    const option = args.has('patchfile') ? 'patchfile' : 'src';
    const src = args.get(option);
    if (src) args.set(option, await send(context.findFile('files', str(src))));
  },

  'community.docker.docker_container_copy_into': ({ args, context }) =>
    args.set('_max_file_size_for_diff', context.controller.settings.maxDiffSize),

  async 'kubernetes.core'(task) {
    if (task.module === 'k8s' && task.args.get('template')) await renderDefinitions(task);
    if (task.isLocal) await findKubernetesFiles(task);
  },
};

/** Gives `module` with the work of its Python action plugin done first. */
export function withActionWork(action: ReplacedAction, name: string, module: RunModule<Dict>): RunModule<Dict> {
  return {
    ...module,
    // What it lends to the host lasts only as long as the task.
    async: undefined,
    async run(given, context) {
      const loans: Loan[] = [];
      const send = async (path: string) => {
        const loan = await lendToHost(context, basename(path), context.controller.files.readBytes(path));
        loans.push(loan);
        return loan.path;
      };
      const args = new Map(given);
      const isLocal = (await context.connectionDetails()).connection === 'local';
      try {
        await PREPARE[action]({ module: name, args, context, isLocal, send });
        return await module.run(args, context);
      } finally {
        await Promise.all(loans.map((loan) => loan.end()));
      }
    },
  };
}

async function findKubernetesFiles({ args, context, send }: Task): Promise<void> {
  const find = (path: string) => resolve(context.findFile('files', path));
  const [src, localPath, kubeconfig] = ['src', 'local_path', 'kubeconfig'].map((option) => args.get(option));
  if (src && !/^(https?|ftp):\/\//.test(str(src))) args.set('src', find(str(src)));
  if (localPath && args.get('state') === 'to_pod') args.set('local_path', find(str(localPath)));
  if (typeof kubeconfig !== 'string' || kubeconfig === '') return;
  const readable: string[] = [];
  for (const path of kubeconfig.split(':').map(find))
    readable.push(isVault(readFileSync(path)) ? await send(path) : path);
  args.set('kubeconfig', readable.join(':'));
}

const templateOptions = defineOptions({
  path: { type: 'str', required: true, doc: 'The template, on the controller.' },
  newline_sequence: { type: 'str', doc: 'What ends its lines, which YAML does not mind.' },
  block_start_string: { type: 'str', doc: 'In place of `{%`.' },
  block_end_string: { type: 'str', doc: 'In place of `%}`.' },
  variable_start_string: { type: 'str', doc: 'In place of `{{`.' },
  variable_end_string: { type: 'str', doc: 'In place of `}}`.' },
  trim_blocks: { type: 'bool', default: true, doc: 'Remove the newline that follows a tag.' },
  lstrip_blocks: { type: 'bool', default: false, doc: 'Remove the spaces before a tag.' },
});

/** Replaces k8s's `template` with the `definition` that it renders to. */
async function renderDefinitions({ args, context }: Task): Promise<void> {
  const rival = ['src', 'resource_definition', 'definition', 'inline'].find((option) => args.get(option));
  if (rival) throw new ModuleFailure(`parameters are mutually exclusive: template|${rival}`);
  const template = args.get('template') ?? null;
  const documents: Value[] = [];
  for (const entry of isList(template) ? template : [template]) documents.push(...(await render(entry, context)));
  args.delete('template');
  args.set(
    'definition',
    documents.filter((document) => document !== null),
  );
}

async function render(entry: Value, context: TaskContext): Promise<Value[]> {
  const given = templateOptions.parse(isDict(entry) ? entry : { path: str(entry) }, { owner: 'template' });
  const { file, templar, options } = openTemplateFile(context, given.path);
  const text = await templar.settle(() =>
    templar.renderFile(file, {
      ...options,
      blockStart: given.block_start_string,
      blockEnd: given.block_end_string,
      variableStart: given.variable_start_string,
      variableEnd: given.variable_end_string,
      trimBlocks: given.trim_blocks,
      lstripBlocks: given.lstrip_blocks,
    }),
  );
  // What it rendered may hold secrets, which an error about its YAML must not quote.
  return loadYamlDocuments({ path: `${file.path}, as rendered`, text, secret: true });
}
