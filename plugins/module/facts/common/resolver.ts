import type { Dict } from 'fettle/plugin';
import { words } from '../../shared/fields.ts';
import type { Collector } from '../shared/collector.ts';

export const dns: Collector = {
  needs: { files: ['/etc/resolv.conf'] },
  parse(survey) {
    const facts: { nameservers?: string[]; domain?: string; search?: string[]; sortlist?: string[]; options?: Dict } =
      {};
    for (const line of survey.files.get('/etc/resolv.conf')?.split('\n') ?? []) {
      const [keyword, ...values] = words(line);
      if (keyword === 'nameserver') facts.nameservers = [...(facts.nameservers ?? []), ...values];
      else if (keyword === 'domain') facts.domain = values[0];
      else if (keyword === 'search' || keyword === 'sortlist') facts[keyword] = values;
      else if (keyword === 'options') facts.options = new Map(values.map(parseOption));
    }
    return { dns: facts };
  },
};

function parseOption(option: string): [string, string | true] {
  const [name = '', value] = option.split(/:(.*)/);
  return [name, value ?? true];
}
