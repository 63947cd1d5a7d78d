import { ModuleFailure } from 'fettle/plugin';

// A crontab is its lines. Each job of ours follows a comment that names it, the same one that Ansible writes.

const MARK = '#Ansible: ';

/** cron ignores a last line that does not end in a line break. */
export function formatCrontab(lines: readonly string[]): string {
  const text = lines.slice(0, lines.findLastIndex((line) => line !== '') + 1).join('\n');
  return text === '' ? '' : `${text}\n`;
}

export const jobNames = (lines: readonly string[]): string[] =>
  lines.filter((line) => line.startsWith(MARK)).map((line) => line.slice(MARK.length));

export const variableNames = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => /^([^\s=]+)=/.exec(line)?.[1] ?? []);

/** Replaces each job of that name, with its comment. A comment whose job was deleted by hand takes nothing with it. */
function replaceJob(lines: readonly string[], name: string, replacement: readonly string[]): string[] {
  const isMark = (i: number) => lines[i] === MARK + name;
  return lines.flatMap((line, i) => (isMark(i) ? replacement : isMark(i - 1) && !line.startsWith(MARK) ? [] : [line]));
}

export const withoutJob = (lines: readonly string[], name: string): string[] => replaceJob(lines, name, []);

export function withJob(lines: readonly string[], name: string, job: string): string[] {
  if (lines.includes(MARK + name)) return replaceJob(lines, name, [MARK + name, job]);
  // The same job without a name is adopted. Ansible before 2.12 called those "None".
  const isNameless = (above = '') => !above.startsWith(MARK) || above === `${MARK}None`;
  const twin = lines.findIndex((line, i) => line === job && isNameless(lines[i - 1]));
  if (twin < 0) return [...lines, MARK + name, job];
  return lines[twin - 1] === `${MARK}None` ? lines.with(twin - 1, MARK + name) : lines.toSpliced(twin, 0, MARK + name);
}

const sets = (name: string) => (line: string) => line.startsWith(`${name}=`);

export const withoutVariable = (lines: readonly string[], name: string): string[] =>
  lines.filter((line) => !sets(name)(line));

export function withVariable(
  lines: readonly string[],
  name: string,
  value: string,
  { insertafter, insertbefore }: { insertafter?: string; insertbefore?: string },
): string[] {
  const wanted = `${name}="${value}"`;
  if (lines.some(sets(name))) return lines.map((line) => (sets(name)(line) ? wanted : line));
  const neighbour = insertafter || insertbefore;
  if (!neighbour) return [wanted, ...lines];
  const at = lines.findIndex(sets(neighbour));
  if (at < 0) throw new ModuleFailure(`Variable named '${neighbour}' not found.`);
  return lines.toSpliced(insertafter ? at + 1 : at, 0, wanted);
}
