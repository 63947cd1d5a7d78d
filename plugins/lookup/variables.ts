import { didYouMean, split, Undefined } from 'fettle/internal';
import { compileRegex, defineLookup, defineOptions, expectString } from 'fettle/plugin';

const env = defineLookup({
  doc: "Variables of the controller's environment.",
  readsAhead: true,
  acceptsUndefined: true,
  options: defineOptions({ default: { type: 'raw', default: '', doc: 'The value of a variable that is not set.' } }),
  run(terms, args, { controller }) {
    const variables = controller.settings.config.env;
    return terms.map((term) => {
      const [name = ''] = split(expectString(term));
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if (value !== undefined || !(args.default instanceof Undefined)) return value ?? args.default;
      return new Undefined(`the environment variable '${name}' is not set`);
    });
  },
});

const vars = defineLookup({
  doc: 'Variables by name, for names that are worked out.',
  readsAhead: true,
  acceptsUndefined: true,
  options: defineOptions({ default: { type: 'raw', doc: 'The value of a variable that is not defined.' } }),
  run(terms, args, { templar }) {
    const variables = templar.view();
    return terms
      .map((term) => expectString(term))
      .map((name) => {
        const value = variables.get(name);
        if (value !== undefined && !(value instanceof Undefined && args.default !== undefined)) return value;
        const hint = () => didYouMean(name, templar.scope.names());
        return (
          args.default ?? new Undefined(() => ({ summary: `No variable named '${name}' was found.`, hint: hint() }))
        );
      });
  },
});

const varnames = defineLookup({
  doc: 'The names of the variables that match regular expressions.',
  readsAhead: true,
  run(terms, _, { templar }) {
    const names = [...templar.scope.names()];
    return terms
      .map((term) => expectString(term))
      .flatMap((term) => {
        // Roles ask in this way, for each of their variables, whether the user has set it.
        const [, exact] = /^\^(\w+)\$$/.exec(term) ?? [];
        if (exact) return names.filter((name) => name === exact);
        const pattern = compileRegex(term);
        return names.filter((name) => pattern.search(name));
      });
  },
});

export default { env, vars, varnames };
