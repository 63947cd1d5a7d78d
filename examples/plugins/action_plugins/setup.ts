import { defineAction, fnmatch, isDict, str, type Value } from 'fettle/plugin';

/** Each value in the facts, at any depth, under its dotted path. */
function flatten(value: Value, path: string[] = []): [string, Value][] {
  if (!isDict(value)) return [[path.join('.'), value]];
  return [...value].flatMap(([key, item]) => flatten(item, [...path, str(key)]));
}

export default defineAction({
  doc: 'Gathers facts as setup does. With `query`, a pattern for a dotted path, it also registers `matches`.',
  async run(args, context) {
    const query = args.get('query');
    // An action takes the place of the module of the same name, and reaches it through runModule.
    const result = await context.runModule('setup', new Map([...args].filter(([name]) => name !== 'query')));
    if (query === undefined) return result;
    const matches = flatten(result.get('ansible_facts') ?? null).filter(([path]) => fnmatch(path, str(query)));
    return result.set('matches', new Map(matches));
  },
});
