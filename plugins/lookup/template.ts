import { commentOptions, expressionOptions, openTemplateFile, syntaxOf } from 'fettle/internal';
import { defineLookup, defineOptions, expectString } from 'fettle/plugin';

const options = defineOptions({
  template_vars: { type: 'dict', doc: 'Further variables for the template.' },
  ...expressionOptions,
  ...commentOptions,
  convert_data: { type: 'bool', default: true, doc: 'Before 2.19, read text that looks like a list or dict as one.' },
  jinja2_native: { type: 'bool', default: false, doc: 'Before 2.19, keep types, if the setting of this name is on.' },
});

export default defineLookup({
  doc: 'Template files, rendered.',
  readsAhead: true,
  options,
  run: (terms, args, context) =>
    terms.map((term) => {
      const { file, templar, options } = openTemplateFile(context, expectString(term));
      const result = args.convert_data ? (args.jinja2_native ? 'native' : 'data') : 'text';
      const scoped = templar.with(args.template_vars ?? new Map());
      return scoped.evaluateFile(file, { ...options, ...syntaxOf(args), result });
    }),
});
