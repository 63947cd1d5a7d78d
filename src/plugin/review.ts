import { nameSome, plural } from '../diagnostics/wording.ts';
import type { Display, Styled, Tone } from './callback.ts';

/** A plan as a reviewer sees it. Its secrets are masked. */
export interface Review {
  readonly plays: readonly { readonly name: string; readonly tasks: readonly ReviewedTask[] }[];
  readonly hostCount: number;
  readonly isInterrupted: boolean;
}

export interface ReviewedTask {
  readonly name: string;
  /** "file:line" */
  readonly place?: string;
  readonly findings: readonly Finding[];
}

/** What a task would do on some hosts. */
export interface Finding {
  readonly kind: keyof typeof KINDS;
  readonly hosts: readonly string[];
  /** Differences, arguments or the reason for a failure. They hold text from hosts. */
  readonly lines: readonly Styled[];
  /** What it depends on that the plan cannot know. It does more than `lines` show only if it is allowed to. */
  readonly dependsOn?: readonly string[];
}

export const KINDS = {
  change: { mark: '~', tone: 'changed', says: 'would change' },
  applied: { mark: '~', tone: 'changed', says: 'changed for real, because of check_mode: false' },
  unknown: { mark: '?', tone: 'warn', says: 'unknown (cannot be predicted)' },
  dependent: { mark: '?', tone: 'warn', says: 'may change, if that is allowed' },
  failed: { mark: '!', tone: 'error', says: 'failed' },
  ignored: { mark: '!', tone: 'skip', says: 'failed, and that is ignored' },
  unreachable: { mark: '!', tone: 'unreachable', says: 'unreachable' },
} satisfies Record<string, { mark: string; tone: Tone; says: string }>;

/** More than this are counted, unless -v asks for them all. */
const MOST_HOSTS_NAMED = 8;

/** For a name that may hold a host's text, which so cannot add a line to the plan. */
export const oneLine = (text: string): string => text.replaceAll('\n', '\\n');

const tasksOf = ({ plays }: Review) => plays.flatMap(({ tasks }) => tasks);

export const dependentTasks = (review: Review): ReviewedTask[] =>
  tasksOf(review).filter(({ findings }) => findings.some(({ dependsOn }) => dependsOn));

export function hostsWith(review: Review, ...kinds: Finding['kind'][]): Set<string> {
  const findings = tasksOf(review).flatMap((task) => task.findings);
  return new Set(findings.flatMap(({ kind, hosts }) => (kinds.includes(kind) ? hosts : [])));
}

/** The commonest finding first, each as a heading and the lines under it. */
export function sectionsOf({ findings }: ReviewedTask, namesAll: boolean) {
  return findings
    .toSorted((a, b) => b.hosts.length - a.hosts.length)
    .map(({ kind, hosts, lines, dependsOn = [] }) => {
      const { mark, tone, says } = KINDS[kind];
      const named = oneLine(nameSome(hosts, namesAll ? hosts.length : MOST_HOSTS_NAMED));
      const causes = dependsOn.map((cause): Styled => ({ text: `depends on ${oneLine(cause)}\n`, tone: 'warn' }));
      return {
        heading: { text: `${mark} ${plural(hosts.length, 'host')} ${says}: ${named}`, tone },
        lines: [...causes, ...lines].filter(({ text }) => text !== '\n'),
      };
    });
}

export function summaryOf(review: Review): string {
  if (review.isInterrupted) return 'The run was interrupted, so the plan is incomplete.';
  const drifted = hostsWith(review, 'change', 'applied').size;
  const broken = hostsWith(review, 'failed', 'unreachable').size;
  const unknown = tasksOf(review).filter(({ findings }) => findings.some(({ kind }) => kind === 'unknown')).length;
  const dependent = dependentTasks(review).length;
  const hosts = plural(review.hostCount, 'host');
  return [
    drifted > 0 ? `${drifted} of ${hosts} would change.` : `No drift found on ${hosts}.`,
    unknown > 0 && `${plural(unknown, 'task')} could not be predicted.`,
    dependent > 0 && `${plural(dependent, 'task')} may need --allow or --allow-dependent.`,
    broken > 0 && `${plural(broken, 'host')} had a failure, so the plan may be incomplete.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The plays from `firstPlay` on, and the summary of them all. */
export function printReview(display: Display, review: Review, namesAll: boolean, firstPlay = 0): void {
  for (const { name, tasks } of review.plays.slice(firstPlay)) {
    display.banner(`PLAN [${oneLine(name)}]`);
    for (const task of tasks) {
      display.print([
        { text: `\n${oneLine(task.name)}` },
        { text: task.place ? `  (${task.place})` : '', tone: 'debug' },
      ]);
      for (const { heading, lines } of sectionsOf(task, namesAll)) {
        display.print(`  ${heading.text}`, { tone: heading.tone });
        const indented = lines.map((line) => ({ ...line, text: line.text.replace(/^(?=.)/gm, '      ') }));
        if (indented.length > 0) display.print(indented);
      }
    }
  }
  display.print(`\n${summaryOf(review)}`);
}
