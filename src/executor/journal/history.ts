import { getOrAdd } from '../../helpers/memoize.ts';
import type { Json } from '../../values/plain.ts';
import type { Entry, Exposure, Inputs, ItemEnding, ItemKey, JournalRecord, TaskPrint } from './records.ts';

/** How far a host got with a task that failed, or was cut short. */
export interface Attempt {
  readonly task: number;
  /** By their keys. One with an `exposure` began and never ended. */
  readonly items: Map<string, ItemKey & ItemEnding & { readonly exposure?: Exposure }>;
}

/** A task changed its host in a turn that is to be taken again. The handlers that it notified are still due. */
export interface EarlierChange {
  readonly print: TaskPrint;
  readonly notify: readonly string[];
}

/** One host's way through one play. */
export class Track {
  readonly entries: Entry[] = [];
  readonly attempts = new Map<number, Attempt>();
  /** By their tasks' digests. */
  readonly changedBefore = new Map<string, EarlierChange>();
  isThrough = false;
}

export interface PlayHistory {
  readonly number: number;
  readonly id: string;
  readonly title: string;
  hosts?: { readonly hosts: readonly string[]; readonly isNarrowed?: true };
  readonly answers: Map<string, Json>;
  readonly tracks: Map<string, Track>;
}

/** What a journal's records add up to. */
export class History {
  /** Of the first run, and of each time that it was resumed. */
  readonly inputs: Inputs[] = [];
  readonly plays: PlayHistory[] = [];
  readonly tasks: TaskPrint[] = [];
  /** The versions of each file that runs have come across, as the digests of their tasks. */
  readonly files = new Map<string, ReadonlySet<string>[]>();
  readonly secrets: Extract<JournalRecord, { type: 'secrets' }>[] = [];
  /** The digests of the tasks at which some host has stopped. They may have been mended. */
  readonly stops = new Set<string>();
  /** The turns that the latest resume is to take again, by host: those that `failed`, and those that came `after`. */
  readonly reopened = new Map<string, { readonly failed: readonly Entry[]; readonly after: readonly Entry[] }>();

  constructor(records: Iterable<JournalRecord>) {
    for (const record of records) this.add(record);
  }

  add(record: JournalRecord): void {
    switch (record.type) {
      case 'start':
        this.#reopenFailures();
        return void this.inputs.push(record.inputs);
      case 'play': {
        const { id, title } = record;
        return void this.plays.push({ number: this.plays.length, id, title, answers: new Map(), tracks: new Map() });
      }
      case 'task':
        return void this.tasks.push(record);
      case 'file':
        return void getOrAdd(this.files, record.file, () => []).push(new Set(record.tasks));
      case 'secrets':
        return void this.secrets.push(record);
      case 'hosts':
        this.#play(record.play).hosts = record;
        return;
      case 'answer':
        return void this.#play(record.play).answers.set(record.name, record.value);
      case 'through':
        for (const host of record.hosts) this.track(record.play, host).isThrough = true;
        return;
      default:
        this.#addOfHost(record);
    }
  }

  track(play: number, host: string): Track {
    return getOrAdd(this.#play(play).tracks, host, () => new Track());
  }

  printOf(task: number): TaskPrint {
    return this.tasks[task] ?? missing('task', task);
  }

  /** Whether both were in one version of their file, so that neither is the other, mended. */
  wereTogether(one: TaskPrint, other: TaskPrint): boolean {
    return (this.files.get(one.file ?? '') ?? []).some((tasks) => tasks.has(one.own) && tasks.has(other.own));
  }

  /** Whether its file had it when the first run came there. */
  isOriginal({ file, own }: TaskPrint): boolean {
    return this.files.get(file ?? '')?.[0]?.has(own) ?? false;
  }

  /** Each host's track in the last play in which it did anything. */
  latestTracks(): Map<string, Track> {
    const begun = ([, { entries, attempts }]: [string, Track]) => entries.length + attempts.size > 0;
    return new Map(this.plays.flatMap(({ tracks }) => [...tracks].filter(begun)));
  }

  /** A failure that ended a host's run is not finished work, and nor is what `always` and forced handlers did after it. */
  #reopenFailures(): void {
    this.reopened.clear();
    for (const [host, track] of this.latestTracks()) {
      const [failure, ...after] = this.#forget(track, track.entries.findLastIndex((entry) => !entry.lost) + 1);
      if (!failure) continue;
      const attempts = failure.unmet ? this.#forget(track, this.#startOfAttempts(track, failure)) : [];
      this.reopened.set(host, { failed: [...attempts, failure], after });
    }
  }

  /** Where a block whose `until` was never true begins again, so that it has all of its retries. */
  #startOfAttempts({ entries }: Track, { task, unmet }: Entry): number {
    const printOf = (number?: number) => (number === undefined ? undefined : this.printOf(number));
    const isOfBlock = (entry: Entry | undefined, step?: string) => {
      const print = printOf(entry?.task);
      return print !== undefined && print.own === printOf(task)?.own && print.step === step;
    };
    const opens = [...entries.keys()].filter((at) => isOfBlock(entries[at], 'open'));
    // A run in format 1 took only the last attempt again.
    const first = opens.at(unmet === true ? -1 : -Number(unmet));
    if (first === undefined) return entries.length;
    // Before its first item, the block can work out its items and retries anew, and they may have been mended.
    return unmet !== true && isOfBlock(entries[first - 1]) ? first - 1 : first + 1;
  }

  #addOfHost(record: Extract<JournalRecord, { host: string }>): void {
    const track = this.track(record.play, record.host);
    const { entries, attempts } = track;
    if (record.type === 'turn') {
      const { task, outcome, again, lost, unmet, ends } = record;
      // After `meta: clear_host_errors`, the failure is behind the host.
      if (!lost && entries.at(-1)?.lost) attempts.clear();
      if (!lost && ends !== undefined) attempts.delete(ends);
      if (!lost && task !== undefined) track.changedBefore.delete(this.printOf(task).own);
      entries.push({ task, outcome, again, lost, unmet });
      track.isThrough = false;
    } else if (record.type === 'amend') {
      entries.splice(record.at, record.removes, ...(record.entry ? [record.entry] : []));
    } else if (record.type === 'rewind') {
      for (const { number, tracks } of this.plays.slice(record.play)) {
        const later = tracks.get(record.host) ?? new Track();
        this.#forget(later, number === record.play ? record.at : 0);
        for (const { task } of later.attempts.values()) this.#noteChange(later, task, []);
        later.attempts.clear();
        later.isThrough = false;
      }
    } else {
      getOrAdd(attempts, record.task, () => ({ task: record.task, items: new Map() })).items.set(record.key, record);
    }
  }

  #forget(track: Track, from: number): Entry[] {
    const forgotten = track.entries.splice(from);
    for (const { task, outcome } of [...forgotten, ...track.attempts.values()] as Entry[]) {
      if (task === undefined) continue;
      this.stops.add(this.printOf(task).own);
      const { flags = [], notify = [], notifiesAnyway } = outcome ?? {};
      const hasChanged = flags.includes('changed') && !flags.includes('failed');
      if (hasChanged || notifiesAnyway) this.#noteChange(track, task, notify);
    }
    return forgotten;
  }

  #noteChange({ changedBefore }: Track, task: number, notify: readonly string[]): void {
    const print = this.printOf(task);
    const earlier = changedBefore.get(print.own)?.notify ?? [];
    changedBefore.set(print.own, { print, notify: [...new Set([...earlier, ...notify])] });
  }

  #play(number: number): PlayHistory {
    return this.plays[number] ?? missing('play', number);
  }
}

function missing(type: string, number: number): never {
  throw new Error(`the journal has no ${type} ${number}`);
}
