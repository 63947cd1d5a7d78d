// The options by which a task changes a template's syntax. Each plugin takes the groups that it has in Ansible.
import type { RenderFileOptions } from '../template/model/contracts.ts';
import type { Parsed } from './options/spec.ts';

const delimiter = (usual: string, what: string) => ({ type: 'str', default: usual, doc: `What ${what}.` }) as const;

export const expressionOptions = {
  trim_blocks: { type: 'bool', default: true, doc: 'Drop the newline after a block tag.' },
  variable_start_string: delimiter('{{', 'opens an expression'),
  variable_end_string: delimiter('}}', 'closes an expression'),
} as const;

export const blockOptions = {
  lstrip_blocks: { type: 'bool', default: false, doc: 'Drop the spaces before a block tag.' },
  block_start_string: delimiter('{%', 'opens a block tag'),
  block_end_string: delimiter('%}', 'closes a block tag'),
} as const;

export const commentOptions = {
  comment_start_string: delimiter('{#', 'opens a comment'),
  comment_end_string: delimiter('#}', 'closes a comment'),
} as const;

type SyntaxArgs = Partial<Parsed<typeof expressionOptions & typeof blockOptions & typeof commentOptions>>;

export const syntaxOf = (args: SyntaxArgs): RenderFileOptions => ({
  trimBlocks: args.trim_blocks,
  lstripBlocks: args.lstrip_blocks,
  blockStart: args.block_start_string,
  blockEnd: args.block_end_string,
  variableStart: args.variable_start_string,
  variableEnd: args.variable_end_string,
  commentStart: args.comment_start_string,
  commentEnd: args.comment_end_string,
});
