import { getOrAdd, Survey, surveyScript } from 'fettle/internal';
import { type Dict, fromPlain, joinScripts, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';
import { collectorsFor, hasCollectors } from './collectors.ts';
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

const OTHER_KERNEL_RC = 75;
/** Most hosts run Linux, so its script leaves with the login, before the kernel is known. */
const ONLY_ON_LINUX = sh`[ -r /proc/$$/task/$$/status ] || exit ${OTHER_KERNEL_RC}`;

/** The facts of the chosen subsets under their full names, in one round trip. Undefined for a kernel without collectors. */
export async function gather(
  host: ReadOnlyHost,
  subsets: readonly string[],
  request: Request,
  warn: (message: string) => void,
): Promise<Dict | undefined> {
  const guess = joinScripts([ONLY_ON_LINUX, prepare('Linux', subsets, request).script]);
  const [forLinux, platform] = await Promise.all([host.query(guess, { missingRc: OTHER_KERNEL_RC }), host.platform()]);
  if (!hasCollectors(platform.kernel)) return undefined;
  const { collectors, script } = prepare(platform.kernel, subsets, request);
  const survey = new Survey(platform.kernel === 'Linux' && forLinux !== null ? forLinux : await host.query(script));
  const known: Facts = {};
  for (const collector of collectors) Object.assign(known, collector.parse(survey, { platform, known, warn }));
  const facts: Dict = new Map();
  for (const [name, value] of Object.entries(known)) {
    if (value !== undefined) facts.set(/^(facter|ohai)_/.test(name) ? name : `ansible_${name}`, fromPlain(value));
  }
  return facts;
}
