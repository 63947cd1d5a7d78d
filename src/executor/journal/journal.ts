import { setImmediate as nextTurn } from 'node:timers/promises';
import { getOrAdd } from '../../helpers/memoize.ts';
import { writtenText } from '../../playbook/fields.ts';
import type { Play } from '../../playbook/play.ts';
import type { Task } from '../../playbook/task.ts';
import type { Value } from '../../values/value.ts';
import { Withheld } from '../../values/withheld.ts';
import type { ChosenHosts, RunJournal, TurnLog, TurnStart } from '../run/run-journal.ts';
import { Cursor } from './cursor.ts';
import type { PlayHistory } from './history.ts';
import { listed, refusal, type Sitting } from './sitting.ts';
import { JournalledTurn } from './turn.ts';
import { restore, Storer } from './values.ts';

/**
 * Records a run. A resumed run goes through its playbook from the top, and each host gets its recorded outcomes in place
 * of running tasks, until it has no more. That rebuilds all that the run knew, with no state to save besides.
 */
export class Journal implements RunJournal {
  #play = 0;
  #cursors = new Map<string, Cursor>();
  /** The play's hosts that are only replayed, since the limit now leaves them out. */
  #heldBack: ReadonlySet<string> = new Set();
  #turnsInReplay = 0;

  constructor(
    private readonly sitting: Sitting,
    /** The limit leaves fewer hosts than that of the first run. */
    private readonly isNarrowed: boolean,
  ) {}

  answerTo(play: Play, name: string): Value | undefined {
    const stored = this.#historyOf(play).answers.get(name);
    const answer = stored === undefined ? stored : restore(stored);
    if (!(answer instanceof Withheld)) return answer;
    // It is asked for again. Its default must not stand in for what was typed.
    if (this.sitting.run.project.terminal.interactive) return undefined;
    const summary = `the answer to the prompt "${name}" is private, so the journal does not hold it, and there is no terminal to ask on`;
    throw refusal({ summary, hint: `pass -e ${name}=VALUE` });
  }

  noteAnswer(play: Play, name: string, answer: Value, isPrivate: boolean): void {
    // With no terminal it took its default, as it will again.
    if (isPrivate && !this.sitting.run.project.terminal.interactive) return;
    const value = new Storer(this.sitting.secrets, name, isPrivate).value(answer, name);
    this.sitting.apply({ type: 'answer', play: this.#historyOf(play).number, name, value });
  }

  enterPlay(play: Play, chosen: ChosenHosts): ChosenHosts {
    const selected = chosen.hosts;
    const { number, title, hosts: before } = this.#historyOf(play);
    const { run, resume, hasGoneLive } = this.sitting;
    const [had, has] = [new Set(before?.hosts), new Set(selected)];
    const added = selected.filter((host) => !had.has(host));
    const kept = [...had].filter((host) => run.inventory.host(host));
    // Once a host has caught up, it may well have added to the inventory.
    if (before && !hasGoneLive && !resume?.anyway) {
      const isLeftOut = (host: string) => this.isNarrowed && run.inventory.host(host) !== undefined;
      const gone = [...had].filter((host) => !has.has(host) && !isLeftOut(host));
      checkHosts(title, before.isNarrowed ? [] : added, gone);
    }
    const hosts = [...kept, ...added];
    const isNarrowed = (this.isNarrowed && (!before || before.isNarrowed)) || undefined;
    if (isNarrowed) this.sitting.hasLeftHosts = true;
    if (!before || added.length > 0 || isNarrowed !== before.isNarrowed) {
      this.sitting.apply({ type: 'hosts', play: number, hosts, isNarrowed });
    }
    this.#play = number;
    this.#cursors = new Map();
    this.#heldBack = new Set(kept.filter((host) => !has.has(host)));
    return { hosts, selected: this.#heldBack.size > 0 ? hosts : chosen.selected };
  }

  leavePlay(hosts: readonly string[]): void {
    const through = hosts.filter((host) => !this.sitting.isLost(host) && !this.#heldBack.has(host));
    this.sitting.writer.add({ type: 'through', play: this.#play, hosts: through });
  }

  isNext(host: string, task: Task): boolean {
    return this.#cursor(host).isNext(task);
  }

  async turn<T>(start: TurnStart, work: (log: TurnLog) => Promise<T>): Promise<T> {
    const { sitting } = this;
    const cursors = start.hosts.map((host) => this.#cursor(host));
    // Hosts that do not wait for each other must still find the others' variables as they were.
    if (!start.lockstep && sitting.resume && !sitting.hasGoneLive && !cursors.some(({ next }) => next)) {
      do await nextTurn();
      while (this.#turnsInReplay > 0);
    }
    const turn = new JournalledTurn(sitting, start, cursors, this.#heldBack);
    const { isLive } = turn;
    sitting.hasGoneLive ||= isLive;
    sitting.hasLeftHosts ||= this.isNarrowed && turn.leaving.length > 0;
    if (!isLive) this.#turnsInReplay++;
    try {
      const result = await work(turn);
      turn.end();
      sitting.writer.flush();
      return result;
    } finally {
      if (!isLive) this.#turnsInReplay--;
    }
  }

  isAhead(host: string): boolean {
    return this.#cursor(host).next?.task !== undefined;
  }

  noteFailedWithOthers(host: string): void {
    const cursor = this.#cursor(host);
    if (cursor.next) cursor.pass(cursor.next);
    else
      this.sitting.writer.add({ type: 'turn', play: this.#play, host, lost: this.sitting.isLost(host) || undefined });
  }

  #cursor(host: string): Cursor {
    return getOrAdd(this.#cursors, host, () => new Cursor(this.sitting, this.#play, host));
  }

  #historyOf(play: Play): PlayHistory {
    const { history, prints } = this.sitting;
    const { id } = play.lineage;
    const known = history.plays.findLast((each) => each.id === id);
    if (known) return known;
    this.sitting.apply({ type: 'play', id, title: prints.masked(writtenText(play.name)) });
    return this.#historyOf(play);
  }
}

function checkHosts(play: string, added: readonly string[], gone: readonly string[]): void {
  const changes = [
    added.length > 0 ? `has gained ${listed(added)}` : [],
    gone.length > 0 ? `has lost ${listed(gone)}` : [],
  ];
  if (changes.flat().length === 0) return;
  throw refusal({
    summary: `the play "${play}" ${changes.flat().join(' and ')} since it began`,
    hint: 'restore the inventory, and leave out hosts with --limit; or go on with the hosts of today with --resume-anyway',
  });
}
