import { checkVariableName, follows, parseBoolean } from 'fettle/internal';
import { defineAction, ModuleFailure, repr } from 'fettle/plugin';

const BOOLEAN_WORD = /^(yes|no|true|false)$/i;

export default defineAction({
  doc: "Sets variables for the host, for the rest of the run. With `cacheable: true` they are kept with the host's facts too.",
  readsAhead: true,
  setsArguments: true,
  rendersKeys: true,
  run(args, context) {
    const facts = new Map(args);
    const cacheable = parseBoolean(facts.get('cacheable') ?? false);
    if (cacheable === undefined) {
      throw new ModuleFailure(`"cacheable" must be true or false, not ${repr(facts.get('cacheable') ?? null)}`);
    }
    facts.delete('cacheable');
    if (facts.size === 0 || facts.has('_raw_params')) throw new ModuleFailure('set_fact needs name: value pairs');
    for (const name of facts.keys()) checkVariableName(name);
    const { settings } = context.controller;
    if (follows(settings, 'setFactReadsBooleans') && !settings.jinja2Native) {
      for (const [name, value] of facts) {
        if (typeof value === 'string' && BOOLEAN_WORD.test(value)) facts.set(name, parseBoolean(value) ?? value);
      }
    }
    context.setVariables(facts, cacheable ? 'cacheable' : 'set_fact');
    return { ansible_facts: facts };
  },
});
