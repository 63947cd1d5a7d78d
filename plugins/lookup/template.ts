import { openTemplateFile } from 'fettle/internal';
import { defineLookup, defineOptions, expectString } from 'fettle/plugin';

const NATIVE = 'A template that is one expression always gives its value, and text is never read as data.';

const options = defineOptions({
  template_vars: { type: 'dict', doc: 'Further variables for the template.' },
  trim_blocks: { type: 'bool', default: true, doc: 'Remove the newline that follows a `{% %}` tag.' },
  variable_start_string: { type: 'str', doc: 'What opens an expression, instead of `{{`.' },
  variable_end_string: { type: 'str', doc: 'What closes an expression, instead of `}}`.' },
  comment_start_string: { type: 'str', doc: 'What opens a comment, instead of `{#`.' },
  comment_end_string: { type: 'str', doc: 'What closes a comment, instead of `#}`.' },
  convert_data: { type: 'bool', doc: 'Read the result as data.', noEffect: NATIVE },
  jinja2_native: { type: 'bool', doc: 'Keep the types of values.', noEffect: NATIVE },
});

export default defineLookup({
  doc: 'Template files, rendered.',
  options,
  run: (terms, args, context) =>
    terms.map((term) => {
      const { file, templar, options } = openTemplateFile(context, expectString(term));
      return templar.with(args.template_vars ?? new Map()).evaluateFile(file, {
        ...options,
        trimBlocks: args.trim_blocks,
        variableStart: args.variable_start_string,
        variableEnd: args.variable_end_string,
        commentStart: args.comment_start_string,
        commentEnd: args.comment_end_string,
      });
    }),
});
