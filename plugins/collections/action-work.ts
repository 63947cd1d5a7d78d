import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  type ActionWork,
  type ActionWorkTask,
  blockOptions,
  expressionOptions,
  isVault,
  loadYamlDocuments,
  openTemplateFile,
  parseBoolean,
  searchFile,
  syntaxOf,
} from 'fettle/internal';
import { defineOptions, isDict, isList, ModuleFailure, str, type TaskContext, type Value } from 'fettle/plugin';

export default {
  s3_object({ args, context, isLocal }) {
    const src = args.get('src');
    const found = isLocal && typeof src === 'string' && src && searchFile(context.searchPath, 'files', src);
    if (found) args.set('src', resolve(found));
  },

  async patch({ args, context, send }) {
    if (parseBoolean(args.get('remote_src') ?? false)) return;
    const option = args.has('patchfile') ? 'patchfile' : 'src';
    const src = args.get(option);
    if (src) args.set(option, await send(context.findFile('files', str(src))));
  },

  docker_container_copy_into: ({ args, context }) =>
    args.set('_max_file_size_for_diff', context.controller.settings.maxDiffSize),

  /** All of kubernetes.core. */
  async core(task) {
    if (task.module === 'k8s' && task.args.get('template')) await renderDefinitions(task);
    if (task.isLocal) await findKubernetesFiles(task);
  },
} satisfies Record<string, ActionWork>;

async function findKubernetesFiles({ args, context, send }: ActionWorkTask): Promise<void> {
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
  ...expressionOptions,
  ...blockOptions,
});

/** Replaces k8s's `template` with the `definition` that it renders to. */
async function renderDefinitions({ args, context }: ActionWorkTask): Promise<void> {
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
  const text = await templar.settle(() => templar.renderFile(file, { ...options, ...syntaxOf(given) }));
  // What it rendered may hold secrets, which an error about its YAML must not quote.
  return loadYamlDocuments({ path: `${file.path}, as rendered`, text, secret: true });
}
