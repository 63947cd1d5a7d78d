import {
  blockOptions,
  codecFor,
  commentOptions,
  expressionOptions,
  type OptionSpecs,
  openTemplateFile,
  type Parsed,
  syntaxOf,
} from 'fettle/internal';
import type { TaskContext } from 'fettle/plugin';
import { oneOf } from '../../shared/specs.ts';

export const renderOptions = (newline: '\n' | '\r\n') =>
  ({
    src: { type: 'str', required: true, doc: 'The template on the controller.' },
    ...expressionOptions,
    ...blockOptions,
    ...commentOptions,
    newline_sequence: oneOf(['\n', '\r', '\r\n', '\\n', '\\r', '\\r\\n'], newline, 'The line end to write.'),
    output_encoding: { type: 'str', default: 'utf-8', doc: 'The encoding to write. The template itself is UTF-8.' },
  }) as const satisfies OptionSpecs;

/** Gives the template's path, and the bytes for `dest`. */
export async function renderTemplate(
  args: Parsed<ReturnType<typeof renderOptions>> & { dest: string },
  context: TaskContext,
) {
  const { file, templar, options: usual } = openTemplateFile(context, args.src, args.dest);
  const text = await templar.settle(() =>
    templar.renderFile(file, {
      ...usual,
      ...syntaxOf(args),
      newlineSequence: args.newline_sequence.replace('\\r', '\r').replace('\\n', '\n'),
    }),
  );
  const bytes = codecFor(args.output_encoding || 'utf-8').encode(text);
  if (context.propose) await context.propose({ kind: 'rendering', steps: [], rendered: bytes });
  return { path: file.path, bytes };
}
