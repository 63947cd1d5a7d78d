import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { tryParseJson } from '../../formats/json/index.ts';
import { readWhole } from '../../machine/file-system.ts';
import type { Display } from '../../plugin/callback.ts';
import type { HostStats } from '../../plugin/events.ts';
import { printRecap } from '../../plugin/recap.ts';
import { isDict, type Value } from '../../values/value.ts';

interface SliceResult {
  readonly path: string;
  readonly index: number;
  readonly count: number;
  readonly exitCode: number;
  readonly hosts: readonly (readonly [string, HostStats])[];
}

/** The one that a single run would have ended with comes first. */
const EXIT_CODES_BY_RANK = [ExitCode.interrupted, ExitCode.unreachable, ExitCode.hostFailed];

/** Prints one recap for the json callback's results of every slice, and gives the exit code of the whole. */
export function mergeSlices(paths: readonly string[], display: Display): number {
  const slices = paths.map(readSlice);
  checkComplete(slices);
  const hosts = new Map<string, HostStats>();
  // A host is in one slice, except for the implicit localhost and those that the play adds.
  for (const [host, stats] of slices.flatMap((slice) => slice.hosts)) {
    const earlier = hosts.get(host);
    hosts.set(host, earlier ? countersFrom((name) => earlier[name] + stats[name]) : stats);
  }
  printRecap(display, hosts);
  const codes = slices.map(({ exitCode }) => exitCode);
  return EXIT_CODES_BY_RANK.find((code) => codes.includes(code)) ?? Math.max(...codes);
}

function countersFrom(count: (name: keyof HostStats) => number): HostStats {
  return {
    ok: count('ok'),
    changed: count('changed'),
    unreachable: count('unreachable'),
    failed: count('failed'),
    skipped: count('skipped'),
    rescued: count('rescued'),
    ignored: count('ignored'),
  };
}

function readSlice(path: string): SliceResult {
  const document = lastDocument(readWhole(path).toString());
  const [stats, slice] = isDict(document) ? [document.get('stats'), document.get('slice')] : [];
  if (!isDict(stats) || !isDict(slice)) {
    throw refusal(
      `${path} holds no result of a slice`,
      'save the output of a run with --slice and ANSIBLE_STDOUT_CALLBACK=json',
    );
  }
  const numberIn = (dict: Value, key: string) => {
    const value = isDict(dict) ? dict.get(key) : undefined;
    if (typeof value !== 'number') {
      throw refusal(`the run in ${path} did not finish: its result has no "${key}"`, 'run that slice again');
    }
    return value;
  };
  return {
    path,
    index: numberIn(slice, 'index'),
    count: numberIn(slice, 'count'),
    exitCode: numberIn(slice, 'exit_code'),
    hosts: Array.from(stats, ([host, counts]) => [
      String(host),
      countersFrom((name) => numberIn(counts, name === 'failed' ? 'failures' : name)),
    ]),
  };
}

/** Each playbook prints a document whose stats include the earlier ones, and a log may hold other lines too. */
function lastDocument(output: string): Value | undefined {
  const text = output.replace(/^\ufeff/, '');
  const rest = text.slice(text.lastIndexOf('\n{') + 1);
  const end = /^(\{.*)?\}\r?$/m.exec(rest);
  return end ? tryParseJson(rest.slice(0, end.index + end[0].length)) : undefined;
}

/** A missing slice must not pass for a green one. */
function checkComplete(slices: readonly SliceResult[]): void {
  const count = slices[0]?.count ?? 0;
  const pathOf = new Map<number, string>();
  for (const { path, index, count: own } of slices) {
    if (own !== count) throw refusal(`${path} is one of ${own} slices, and ${slices[0]?.path} is one of ${count}`);
    if (pathOf.has(index)) throw refusal(`${pathOf.get(index)} and ${path} are both slice ${index}/${count}`);
    pathOf.set(index, path);
  }
  for (let index = 1; index <= count; index++) {
    if (!pathOf.has(index)) {
      throw refusal(`the result of slice ${index}/${count} is missing`, 'give the files of all the slices');
    }
  }
}

const refusal = (summary: string, hint?: string) => new FettleError({ code: 'bad-slice-results', summary, hint });
