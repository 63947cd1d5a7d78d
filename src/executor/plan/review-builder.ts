import { Masker } from '../../events/masking/masker.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { Finding, Review } from '../../plugin/review.ts';
import type { Secrets } from '../../secrets/secrets.ts';
import { textOf } from './describe.ts';

/** What is to be said of one task on one host. */
export type Note = Omit<Finding, 'hosts'>;

export interface Heading {
  readonly id: string;
  readonly name: string;
  readonly place?: string;
}

interface TaskNotes {
  readonly heading: Heading;
  /** In the order in which the hosts began. A handler may run more than once. */
  readonly byHost: Map<string, Note[]>;
}

/** Files notes under their plays and tasks, and groups the hosts that have the same. */
export class ReviewBuilder {
  readonly #plays = new Map<string, { name: string; tasks: Map<string, TaskNotes> }>();
  readonly #shared = new Map<string, Note>();

  /** The list to which the host's notes on this task are added. `isLast` moves the task to the end of its play. */
  notesFor(play: Heading, heading: Heading, host: string, { isLast = false } = {}): Note[] {
    const { tasks } = getOrAdd(this.#plays, play.id, () => ({ name: play.name, tasks: new Map<string, TaskNotes>() }));
    const task = getOrAdd(tasks, heading.id, () => ({ heading, byHost: new Map() }));
    if (isLast && tasks.delete(heading.id)) tasks.set(heading.id, task);
    return getOrAdd(task.byHost, host, () => []);
  }

  /** One object for all notes that read the same. */
  share(note: Note): Note {
    return getOrAdd(this.#shared, `${note.kind}\n${note.dependsOn}\n${textOf(note.lines)}`, () => note);
  }

  /** It masks again, since later tasks may have brought more secrets to light. */
  plays(secrets: Secrets): Review['plays'] {
    const mask = (text: string) => Masker.of(secrets).text(text);
    const findingsOf = ({ byHost }: TaskNotes): Finding[] => {
      const groups = new Map<Note, Set<string>>();
      for (const [host, notes] of byHost) for (const note of notes) getOrAdd(groups, note, () => new Set()).add(host);
      return Array.from(groups, ([{ kind, lines, dependsOn }, hosts]) => ({
        kind,
        hosts: [...hosts],
        lines: lines.map((line) => ({ ...line, text: mask(line.text) })),
        dependsOn: dependsOn?.map(mask),
      }));
    };
    return Array.from(this.#plays.values(), ({ name, tasks }) => ({
      name: mask(name),
      tasks: Array.from(tasks.values(), (task) => ({
        name: mask(task.heading.name),
        place: task.heading.place,
        findings: findingsOf(task),
      })).filter(({ findings }) => findings.length > 0),
    }));
  }
}
