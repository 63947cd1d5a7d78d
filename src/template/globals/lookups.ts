// `lookup()`, `query()` and `with_<name>`: what happens around a lookup plugin.

import { FettleError } from '../../diagnostics/diagnostic.ts';
import { isTruthy } from '../../values/compare.ts';
import { expectString } from '../../values/expect.ts';
import type { Keywords, List, Value } from '../../values/value.ts';
import { OMIT } from '../model/undefined.ts';
import { withoutMarkup } from '../objects/markup.ts';
import { type CallSite, firstUndefined } from '../runtime/call-site.ts';
import { located } from '../runtime/errors.ts';

/** The plugin runs once, however often the render is replayed. */
export function runLookup(site: CallSite, name: string, terms: List, keywords: Keywords, inLoop = false): List {
  const lookup = site.findLookup(name);
  if (!lookup.acceptsUndefined) firstUndefined(terms, keywords)?.fail();
  const given = terms.filter((term) => !inLoop || term !== OMIT).map(withoutMarkup);
  // `default=omit` asks for `omit` as the result.
  const options = new Map([...keywords].filter(([key, value]) => value !== OMIT || key === 'default'));
  const caller = { templar: site.templar, inLoop, warn: (message: string) => site.warn('lookup', message) };
  try {
    return site.remember(name, [given, [...options]], () => {
      if (!lookup.readsAhead) site.beforeEffect({ kind: 'lookup', name, args: [given, options] });
      return lookup.call(given, options, caller);
    });
  } catch (error) {
    throw located(error, site.origin, site.extent, `the lookup '${name}'`);
  }
}

export function callLookup([name = null, ...terms]: List, keywords: Keywords, site: CallSite, asList: boolean): Value {
  const wantsList = asList || isTruthy(keywords.get('wantlist') ?? false);
  const errors = keywords.get('errors');
  const options = new Map([...keywords].filter(([key]) => !['wantlist', 'errors', 'allow_unsafe'].includes(key)));
  const plugin = expectString(name);
  site.findLookup(plugin); // `errors` does not cover a plugin that is missing
  try {
    const results = runLookup(site, plugin, terms, options);
    return wantsList ? results : asScalar(results);
  } catch (error) {
    const tolerated = errors === 'ignore' || errors === 'warn';
    if (!tolerated || !(error instanceof FettleError) || error.code === 'undefined-variable') throw error;
    if (errors === 'warn') site.warn('lookup-failed', error.message);
    return wantsList ? [] : null;
  }
}

/** Ansible's quirk: `lookup()` joins strings with commas, unwraps a single result, and leaves the rest a list. */
function asScalar(results: List): Value {
  const [first] = results;
  if (first === undefined) return results;
  if (results.length === 1) return first;
  return results.every((result) => typeof result === 'string') ? results.join(',') : results;
}
