import { FettleError } from '../diagnostics/diagnostic.ts';
import { parseKeyValues } from '../formats/key-value.ts';
import { loadYaml } from '../formats/yaml/load.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { PluginFile } from '../loader/plugin-files.ts';
import { searchFile } from '../plugin/find-file.ts';
import type { LookupPlugin } from '../plugin/lookup.ts';
import type { Templar, TemplateFunction } from '../template/model/contracts.ts';
import { isTruthy } from '../values/compare.ts';
import { valueError } from '../values/expect.ts';
import { str } from '../values/repr.ts';
import { isList, typeName, type Value } from '../values/value.ts';
import type { Answerer } from './controller-python.ts';
import type { ForeignProject } from './project.ts';
import { aboutVariables } from './questions.ts';
import { TemplatePython } from './template-python.ts';
import { tag } from './values.ts';

const pythons = new WeakMap<ForeignProject, Promise<TemplatePython>>();

/** The filters, tests or lookup of a Python file, by name. */
export async function loadPythonPlugins(
  project: ForeignProject,
  kind: 'filter' | 'test' | 'lookup',
  file: PluginFile,
): Promise<Map<string, unknown>> {
  const python = await getOrAdd(pythons, project, () => TemplatePython.start(project));
  const names = await namesIn(python, kind, file);
  const plugin = (name: string) =>
    kind === 'lookup' ? pythonLookup(project, python, file) : pythonFunction(project, python, file, name, kind);
  return new Map(names.map((name) => [name, plugin(name)]));
}

async function namesIn(python: TemplatePython, kind: string, { path, name, collection }: PluginFile) {
  try {
    const names = await python.load([kind, path, name, collection ?? null]);
    return isList(names) ? names.map(str) : [];
  } catch (error) {
    if (!(error instanceof FettleError)) throw error;
    const summary = `cannot load the plugin ${path}: ${error.message}`;
    throw new FettleError({ code: 'bad-plugin', summary, hint: error.diagnostic.hint });
  }
}

function pythonFunction(
  project: ForeignProject,
  python: TemplatePython,
  { path }: PluginFile,
  name: string,
  kind: 'filter' | 'test',
): TemplateFunction<Value> {
  return {
    doc: `The Python ${kind} in ${path}.`,
    call(input, args, keywords, context) {
      const answer = answerer(project, context.templar, []);
      const result = context.wait(() => python.call('call', [path, name, [input, ...args], new Map(keywords)], answer));
      return kind === 'test' ? isTruthy(result) : result;
    },
  };
}

function pythonLookup(project: ForeignProject, python: TemplatePython, { path }: PluginFile): LookupPlugin {
  return {
    doc: `The Python lookup ${path}.`,
    run(terms, _args, { templar, keywords, searchPath, inLoop }) {
      const basedir = templar.variable('playbook_dir') ?? project.settings.config.cwd;
      const calling = python.call(
        'lookup',
        [path, terms, new Map(keywords), basedir],
        answerer(project, templar, searchPath),
      );
      return Promise.resolve(calling).then((result) => {
        if (isList(result)) return result;
        if (inLoop) throw valueError(`it gave a ${typeName(result)}, and a loop needs a list`);
        // Ansible accepted this from lookup(), and gave the value as it was.
        return [result];
      });
    },
  };
}

/** What plugins, and the stand-ins for ansible-core, ask of the controller. */
function answerer(project: ForeignProject, templar: Templar, searchPath: readonly string[]): Answerer {
  const { files, settings } = project;
  const reply = (question: string, content: Value): Value | undefined => {
    const [first = null, second = null] = isList(content) ? content : [];
    switch (question) {
      case 'find':
        return searchFile(searchPath, str(first), str(second));
      case 'read':
        return files.readBytes(str(content));
      case 'pairs': {
        const { options, rest } = parseKeyValues(str(content));
        return new Map<Value, Value>(rest === undefined ? options : [...options, ['_raw_params', rest]]);
      }
      case 'yaml':
        return loadYaml({ path: "a plugin's YAML", text: str(content) });
      case 'setting':
        return settings.config.read({ type: 'str', env: [], ini: [str(content)], doc: '' });
      default:
        return aboutVariables(project, templar, question, content);
    }
  };
  return (question, content) => templar.settle(() => tag(reply(question, content) ?? null));
}
