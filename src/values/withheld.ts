import { FettleError, type Problem } from '../diagnostics/diagnostic.ts';
import { Deferred } from './deferred.ts';

/** The code of the error that reading one gives. */
export const WITHHELD = 'not-in-journal';

/** Stands for a value that a journal does not hold. Unlike an undefined one, it cannot be tested or given a default. */
export class Withheld extends Deferred {
  readonly typeName = 'withheld';

  constructor(
    /** The variable, or the part of one. */
    readonly name: string,
    /** The title of the task that gave it. */
    readonly task: string,
    readonly reason: string,
  ) {
    super('(not in the journal)');
  }

  fail(): never {
    throw new FettleError(this.problem);
  }

  get problem(): Problem {
    return {
      code: WITHHELD,
      summary: `the run cannot be resumed without "${this.name}", which the journal does not hold: ${this.reason}`,
      hint: `to get it again, go back with --resume-at ${JSON.stringify(this.task)}`,
    };
  }
}
