import { getOrAdd } from '../helpers/memoize.ts';
import { isFile } from '../machine/file-system.ts';
import type { Value } from '../values/value.ts';
import type { LoadContext } from './load-context.ts';

/** The files of one play, or of one include, as it loads. Each role may import the same hundred files of handlers. */
export class TaskFiles {
  readonly #paths = new Map<string, string | null>();
  readonly #data = new Map<string, Value>();

  constructor(private readonly context: LoadContext) {}

  /** The full path, if there is such a file. */
  find(name: string, folder: string): string | null {
    return getOrAdd(this.#paths, `${folder}\0${name}`, () => {
      const path = this.context.settings.config.path(name, folder);
      return isFile(path) ? path : null;
    });
  }

  read(path: string): Value {
    return getOrAdd(this.#data, path, () => this.context.readData(path));
  }
}
