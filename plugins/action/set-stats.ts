import { checkVariableName, sourceText } from 'fettle/internal';
import { defineAction, defineOptions, str } from 'fettle/plugin';

const options = defineOptions({
  data: { type: 'dict', required: true, doc: 'The figures, by name.' },
  per_host: { type: 'bool', default: false, doc: 'Keep them for this host rather than for the whole run.' },
  aggregate: { type: 'bool', default: true, doc: 'Add them to what is there rather than replace it.' },
});

export default defineAction({
  doc: "Adds figures of your own to the run's statistics.",
  readsAhead: true,
  options,
  async run({ data, per_host, aggregate }, context) {
    const { templar } = context;
    const written = context.writtenArgs.get('data');
    // A name may be a template, but only one that the task itself spells out.
    const nameOf = (key: string) =>
      (written instanceof Map && written.has(key) ? templar.render(sourceText(key)) : key) ?? null;
    const named = await templar.settle(() => new Map(Array.from(data, ([key, value]) => [nameOf(str(key)), value])));
    for (const name of named.keys()) checkVariableName(name);
    context.setStats(named, { perHost: per_host, aggregate });
    return { ansible_stats: { data: named, per_host, aggregate } };
  },
});
