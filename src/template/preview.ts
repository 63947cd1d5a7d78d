import type { Problem } from '../diagnostics/diagnostic.ts';
import type { Value } from '../values/value.ts';
import { Undefined } from './model/undefined.ts';
import { finalize } from './runtime/finalize.ts';
import { Output } from './runtime/output.ts';

/** An output that writes a note, in Ansible's words, where a value is undefined. */
export class ForgivingOutput extends Output {
  constructor(private readonly problems: Problem[]) {
    super();
  }

  override write(value: Value): void {
    super.write(
      finalize(value, (object) => (object instanceof Undefined ? note(object, this.problems) : object)) ?? null,
    );
  }
}

export function note({ problem }: Undefined, problems: Problem[]): string {
  return `<< error ${problems.push(problem)} - ${problem.summary} >>`;
}
