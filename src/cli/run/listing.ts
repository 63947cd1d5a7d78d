import type { PlaybookListing, PlayListing } from '../../inspect/inspector.ts';
import { repr } from '../../values/repr.ts';

export interface Listed {
  readonly listHosts?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

const tagList = (tags: readonly string[]) => `[${[...new Set(tags)].sort().join(', ')}]`;

export function describeHosts(hosts: readonly string[], indent: string): string {
  return [`${indent}hosts (${hosts.length}):`, ...hosts.map((host) => `${indent}  ${host}`)].join('\n');
}

export function describePlaybook({ name, plays }: PlaybookListing, listed: Listed): string {
  return [`\nplaybook: ${name}`, ...plays.flatMap((play, i) => describePlay(play, i + 1, listed))].join('\n');
}

function describePlay({ name, pattern, tags, hosts, tasks }: PlayListing, number: number, listed: Listed): string[] {
  const taskLines = tasks.map((task) => `      ${task.name}\tTAGS: ${tagList([...tags, ...task.tags])}`);
  return [
    `\n  play #${number} (${pattern.join(',')}): ${name}\tTAGS: [${[...new Set(tags)].join(',')}]`,
    ...(listed.listHosts ? [`    pattern: ${repr([...pattern])}`, describeHosts(hosts, '    ')] : []),
    ...(listed.listTasks ? ['    tasks:', ...taskLines] : []),
    ...(listed.listTags ? [`      TASK TAGS: ${tagList(tasks.flatMap((task) => task.tags))}`] : []),
  ];
}
