import { commentOptions, expressionOptions, openTemplateFile, syntaxOf } from 'fettle/internal';
import { defineLookup, defineOptions, expectString } from 'fettle/plugin';

const NATIVE = 'A template that is one expression always gives its value, and text is never read as data.';

const options = defineOptions({
  template_vars: { type: 'dict', doc: 'Further variables for the template.' },
  ...expressionOptions,
  ...commentOptions,
  convert_data: { type: 'bool', doc: 'Read the result as data.', noEffect: NATIVE },
  jinja2_native: { type: 'bool', doc: 'Keep the types of values.', noEffect: NATIVE },
});

export default defineLookup({
  doc: 'Template files, rendered.',
  readsAhead: true,
  options,
  run: (terms, args, context) =>
    terms.map((term) => {
      const { file, templar, options } = openTemplateFile(context, expectString(term));
      return templar.with(args.template_vars ?? new Map()).evaluateFile(file, { ...options, ...syntaxOf(args) });
    }),
});
