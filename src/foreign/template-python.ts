import type { List, Value } from '../values/value.ts';
import { type Answerer, ControllerPython, NotBegun } from './controller-python.ts';
import type { ForeignProject } from './project.ts';

/** A project's Python for filters, tests and lookups. When one of them crashes it, another takes its place. */
export class TemplatePython {
  readonly #loaded: List[] = [];
  #replacing: Promise<void> | undefined;

  static async start(project: ForeignProject): Promise<TemplatePython> {
    return new TemplatePython(project, await ControllerPython.start(project));
  }

  private constructor(
    private readonly project: ForeignProject,
    private python: ControllerPython,
  ) {}

  async load(args: List): Promise<Value> {
    const names = await this.call('load', args);
    this.#loaded.push(args);
    return names;
  }

  /** The result itself when it comes quickly. */
  call(kind: 'load' | 'call' | 'lookup', args: List, answer?: Answerer): Value | Promise<Value> {
    const again = () => this.call(kind, args, answer);
    if (this.python.hasCrashed) {
      this.#replacing ??= this.#replace().finally(() => {
        this.#replacing = undefined;
      });
      return this.#replacing.then(again);
    }
    const result = this.python.call(kind, args, answer);
    if (!(result instanceof Promise)) return result;
    return result.catch((error) => (error instanceof NotBegun ? again() : Promise.reject(error)));
  }

  async #replace(): Promise<void> {
    const python = await ControllerPython.start(this.project);
    for (const args of this.#loaded) await python.call('load', args);
    this.python = python;
  }
}
