import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Play } from '../../playbook/play.ts';
import type { Task } from '../../playbook/task.ts';
import { escapeRegExp } from '../../text/strings.ts';
import { Deferred } from '../../values/deferred.ts';
import type { Json } from '../../values/plain.ts';
import { isDict, isList, type Value } from '../../values/value.ts';
import { Withheld } from '../../values/withheld.ts';
import type { Entry } from './records.ts';
import type { Sitting } from './sitting.ts';
import { restore } from './values.ts';

/**
 * Refuses a resume that is plainly going to read a value which the journal left out, before it has changed anything.
 * What depends on a condition, an include or a template file is found only when it is read.
 */
export function checkNeeds(
  { history, prints, run, resume }: Sitting,
  plays: readonly Play[],
  isHeldBack: (host: string) => boolean,
): void {
  if (resume?.anyway) return;
  const bodies = plays.map((play) => play.compile({ forceHandlers: false }));
  for (const [host, { isThrough, entries }] of history.latestTracks()) {
    if (isThrough || isHeldBack(host)) continue;
    const begun = history.plays.filter(({ tracks }) => tracks.has(host));
    const missing = withheldIn(begun.flatMap(({ tracks }) => tracks.get(host)?.entries ?? []));
    const { id } = begun.find(({ tracks }) => tracks.get(host)?.entries === entries) ?? {};
    const body = bodies[plays.findIndex(({ lineage }) => lineage.id === id)];
    if (missing.size === 0 || !body) continue;
    const done = new Set(entries.flatMap(({ task }) => (task === undefined ? [] : history.printOf(task).own)));
    const tasks = body.tasks();
    const certain = new Set(body.tasks(['steps', 'always']));
    for (const task of tasks.slice(tasks.findLastIndex((task) => done.has(prints.of(task).own)) + 1)) {
      // These may set any variable, or end the play.
      if (task.isInclude || (task.action === 'meta' && !task.isFlush)) break;
      const isCertain = certain.has(task) && task.lineage.when.length === 0 && run.tags.includes(task.lineage.tags);
      for (const [name, value] of missing) {
        if (run.variables.isFixed(variableOf(name)) || mayDefine(task, variableOf(name))) missing.delete(name);
        else if (isCertain && reads(task.invocation.args, name))
          throw new FettleError({ ...value.problem, span: task.span });
      }
    }
  }
}

const variableOf = (name: string) => name.replace(/\..*/s, '');

/** By name, such as `token` or `login.stdout`, unless a later turn has set that. */
function withheldIn(entries: readonly Entry[]): Map<string, Withheld> {
  const missing = new Map<string, Withheld>();
  const note = (stored: Json | undefined, owner?: string) => {
    const parts = (stored as { dict?: Json[] } | undefined)?.dict ?? [];
    for (let at = 0; at < parts.length; at += 2) {
      const part = parts[at + 1] ?? null;
      if (owner === undefined) missing.delete(String(parts[at]));
      const value = Object.hasOwn(Object(part), 'withheld') && restore(part);
      if (value instanceof Withheld) missing.set(value.name, value);
    }
  };
  for (const { outcome } of entries) {
    const owner = outcome?.register;
    for (const name of missing.keys()) if (variableOf(name) === owner) missing.delete(name);
    if (owner !== undefined) note(outcome?.result, owner);
    for (const { values, delegate } of outcome?.assignments ?? []) if (delegate === undefined) note(values);
  }
  return missing;
}

const mayDefine = ({ register, projections, invocation, lineage }: Task, name: string) =>
  register === name ||
  projections.has(name) ||
  invocation.args.has(name) ||
  lineage.params.some(({ values }) => values.has(name));

/** Only where the name opens an expression that has no condition in it. */
function reads(value: Value, name: string): boolean {
  if (isList(value) || isDict(value)) return [...value.values()].some((item) => reads(item, name));
  if (!(value instanceof Deferred) || /\bif\b|\{%/.test(value.source)) return false;
  return new RegExp(`\\{\\{-?\\s*${escapeRegExp(name)}\\b`).test(value.source);
}
