import { getOrAdd, Survey, surveyScript } from 'fettle/internal';
import { type Dict, fromPlain, type ReadOnlyHost, type Script } from 'fettle/plugin';
import { collectorsFor } from './collectors.ts';
import type { Collector, Facts, Request } from './shared/collector.ts';
import { chooseSubsets } from './subsets.ts';

/** Nearly every host of a run asks the same question. */
const prepared = new Map<string, { collectors: Collector[]; script: Script }>();

function prepare(kernel: string, subsets: readonly string[], request: Request) {
  return getOrAdd(prepared, JSON.stringify([kernel, subsets, request]), () => {
    const collectors = chooseSubsets(subsets).flatMap((name) => collectorsFor(kernel)[name]);
    const script = surveyScript(collectors.map(({ needs }) => (typeof needs === 'function' ? needs(request) : needs)));
    return { collectors, script };
  });
}

/** The facts of the chosen subsets under their full names, in one round trip. */
export async function gather(
  host: ReadOnlyHost,
  subsets: readonly string[],
  request: Request,
  warn: (message: string) => void,
): Promise<Dict> {
  const platform = await host.platform();
  const { collectors, script } = prepare(platform.kernel, subsets, request);
  const survey = new Survey(await host.query(script));
  const known: Facts = {};
  for (const collector of collectors) Object.assign(known, collector.parse(survey, { platform, known, warn }));
  const facts: Dict = new Map();
  for (const [name, value] of Object.entries(known)) {
    if (value !== undefined) facts.set(/^(facter|ohai)_/.test(name) ? name : `ansible_${name}`, fromPlain(value));
  }
  return facts;
}
