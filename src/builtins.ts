import { builtins } from '../plugins/index.ts';
import { Catalogued } from './loader/catalogued.ts';

export { builtins };

/** For a command that must know about a module before it opens a project. */
export const catalogued = (): Catalogued => new Catalogued(builtins);
