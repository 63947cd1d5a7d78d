import { readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { FettleError } from '../../../diagnostics/diagnostic.ts';
import type { ActionContext } from '../../../plugin/action.ts';
import type { InnerCall, InnerCalls } from '../../../plugin/inner-calls.ts';
import type { ModulePlugin } from '../../../plugin/module.ts';
import { expandPath } from '../../../plugin/options/expand-path.ts';
import { Unreachable } from '../../../session/host.ts';
import { sh } from '../../../session/script.ts';
import { isTruthy } from '../../../values/compare.ts';
import { repr, str } from '../../../values/repr.ts';
import { type Dict, isDict, isList, type List, type Value } from '../../../values/value.ts';
import type { ForeignProject } from '../../project.ts';
import { aboutVariables } from '../../questions.ts';
import { resolved } from '../../values.ts';
import { StagedFiles } from './staged-files.ts';
import { WindowsServices } from './windows-services.ts';

/** What a Python action calls back into; fettle_action.py asks. */
export class ActionServices {
  readonly #staged: StagedFiles;
  #windows: WindowsServices | undefined;

  constructor(
    private readonly project: ForeignProject,
    private readonly context: ActionContext,
    private readonly calls: InnerCalls,
  ) {
    this.#staged = new StagedFiles(context);
  }

  async answer(question: string, content: Value): Promise<Value | undefined> {
    const { project, context } = this;
    const { templar } = context;
    if (question === 'built-in') return this.#isBuiltIn(str(content));
    if (question !== 'work') {
      const reply = () => aboutVariables(project, templar, question, content, { asWritten: true });
      return templar.settle(() => resolved(reply() ?? null, project.files));
    }
    const [work = '', ...args] = isList(content) ? content : [];
    try {
      return [true, ((await this.#work(str(work), args)) ?? null) as Value];
    } catch (error) {
      if (error instanceof Unreachable) return [false, error.message];
      throw error;
    }
  }

  async cleanUp(): Promise<void> {
    await Promise.all([this.#staged.remove(), this.#windows?.cleanUp()]);
  }

  #isBuiltIn(name: string): boolean {
    const { plugins } = this.project;
    const kinds = (['action', 'module'] as const).filter((kind) => plugins.has(kind, name));
    return kinds[0] !== undefined && plugins.fileOf(kinds[0], name) === undefined;
  }

  async #work(work: string, [first = null, second = null, third = null]: List): Promise<unknown> {
    if (work !== 'module' && work !== 'action' && (await this.context.sessionKind()) === 'powershell') {
      this.#windows ??= new WindowsServices(this.context);
      return this.#windows.work(work, [first, second]);
    }
    switch (work) {
      case 'module':
      case 'action':
        return this.#perform(work, str(first), second as Dict, third as Dict);
      case 'command': {
        const host = await this.#hostFor(str(first), third === true);
        const stdin = second instanceof Uint8Array ? second : undefined;
        const reply = await host.run({ argv: ['/bin/sh', '-c', str(first)], stdin, withoutEnvironment: true });
        return [reply.rc, reply.stdoutBytes, reply.stderrBytes];
      }
      case 'put':
        return this.#put(await readFile(str(first)), str(second));
      case 'fetch':
        this.context.beforeWriting(str(second));
        return writeFile(str(second), (await this.#hostFor(str(first))).stream(sh`cat -- ${str(first)}`));
      case 'folder':
        return this.#staged.folder();
      case 'runnable':
        return this.#staged.makeRunnable(isList(first) ? first.map(str) : []);
      case 'expand':
        return expandPath(second ? this.context.host : this.calls.loginHost, str(first));
      default:
        return this.context.host.disconnect();
    }
  }

  /** The temporary folder belongs to the become user, so that no file in it has to be opened to others. */
  async #hostFor(text: string, becomes = false) {
    const needsFolder = await this.#staged.sendIfNamedIn(text);
    return becomes || needsFolder ? this.context.host : this.calls.loginHost;
  }

  async #put(bytes: Buffer, path: string): Promise<void> {
    if (this.#staged.add(path, bytes)) return;
    await (await this.#hostFor(path)).apply([sh`cat >${path}`.withInput(bytes)]);
  }

  async #perform(kind: 'module' | 'action', called: string, given: Dict, how: Dict): Promise<Dict> {
    const { plugins } = this.project;
    const isWindows = (await this.context.sessionKind()) === 'powershell';
    const isModuleOnWindows = isWindows && kind === 'module';
    const own = isModuleOnWindows ? await plugins.findForWindows(called, this.calls.collections) : undefined;
    // Actions that serve every system ask for a file's status, or for a copy, by the POSIX module's name.
    const name =
      (isModuleOnWindows && !own && this.#isBuiltIn(called) && plugins.catalogued.onWindows(called)) || called;
    if (name !== called && how.get('lenient')) given.set('_ansible_ignore_unknown_opts', true);
    const is = (key: string) => isTruthy(how.get(key) ?? false);
    const variables = how.get('variables');
    const action = this.#isBuiltIn(name) ? await plugins.find('action', name) : undefined;
    const module = action ? undefined : (own ?? (await plugins.find('module', name, this.calls.collections)));
    let call: Pick<InnerCall, 'callee' | 'args'>;
    if (module)
      call =
        kind === 'module'
          ? await this.#onHost(name, module, given, is('lenient'))
          : { callee: { name, module }, args: given };
    else if (action) call = { callee: { name, action }, args: without(given, (key) => key.startsWith('_')) };
    else throw new FettleError({ code: 'unknown-module', summary: `there is no module named "${name}"` });
    await this.#staged.sendIfNamedIn(repr(call.args));
    return this.calls.perform({
      ...call,
      check: is('check'),
      diff: is('diff'),
      // On Windows it is the task that decides.
      async: is('async') || isWindows,
      variables: isDict(variables) ? variables : new Map(),
    });
  }

  /** A built-in module does the work of Ansible's action too, and so takes other arguments than Ansible's module does. */
  async #onHost(
    name: string,
    module: ModulePlugin,
    given: Dict,
    isLenient: boolean,
  ): Promise<Pick<InnerCall, 'callee' | 'args'>> {
    const { specs } = module.options;
    const isUnknown = (key: string) =>
      module.options
        .checkNames(new Map([[key, '']]), name)
        .some(({ code }) => code === 'unsupported-option' || code === 'unknown-option');
    const args = without(given, (key) => isLenient && isUnknown(key));
    const source = module.controllerFile?.options.find((option) => given.get(option));
    if (source && 'remote_src' in specs && !given.get('remote_src')) {
      const path = str(given.get(source) ?? '');
      const original = given.get('_original_basename');
      const fileName = original ? str(original) : basename(path);
      const copy = fileName.includes('/') ? undefined : await this.#staged.onController(path, fileName);
      // Otherwise only Ansible's module can give the file its name.
      if (copy || !original) args.delete('_original_basename');
      if (copy) args.set(source, copy).set('decrypt', false);
      else args.set('remote_src', true);
    }
    const isForeign = [...args.keys()].map(str).some(isUnknown);
    const python = isForeign && (await this.project.plugins.pythonVersionOf(name, this.calls.collections)?.load?.());
    return python ? { callee: { name, module: python }, args: given } : { callee: { name, module }, args };
  }
}

const without = (args: Dict, isLeftOut: (key: string) => boolean): Dict =>
  new Map([...args].filter(([key]) => !isLeftOut(str(key))));
