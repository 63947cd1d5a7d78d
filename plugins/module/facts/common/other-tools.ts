import { tryParseJson } from 'fettle/internal';
import { isDict, type Script, sh, str } from 'fettle/plugin';
import type { Collector } from '../shared/collector.ts';

/** The facts of another inventory tool, where it is installed. They keep its name as their prefix. */
function toolFacts(tool: string, script: Script): Collector {
  return {
    needs: { outputs: { [tool]: script } },
    parse(survey, { warn }) {
      const text = survey.output(tool);
      if (text === '') return {};
      const facts = tryParseJson(text);
      if (isDict(facts)) {
        return Object.fromEntries(Array.from(facts, ([name, value]) => [`${tool}_${str(name)}`, value]));
      }
      warn(`the output of ${tool} is not JSON, so its facts are left out`);
      return {};
    },
  };
}

export const facter = toolFacts(
  'facter',
  sh`for p in facter /opt/puppetlabs/bin/facter; do have $p && { $p --puppet --json || $p --json; break; }; done`,
);
export const ohai = toolFacts('ohai', sh`have ohai && ohai`);
