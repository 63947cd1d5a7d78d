// Ansible logs in for every task, so a task sees all that earlier ones did to groups, limits, sudoers and start-up
// files. Nobody can list what a login reads, so the rule here does not try to: a task never gets a session that is
// older than the last change to its host.
import type { Session } from './session.ts';

/** Numbers the tasks that have changed one machine. */
export class Changes {
  count = 0;
  /** The last of them that was not apart from logins. */
  lastForLogins = 0;
}

/** One task's use of one link. */
export class Visit {
  /** Its sessions must have been opened after the change with this number. */
  readonly since: number;
  /** When the task began, or when its wait for other hosts ended. */
  startedAt = Date.now();
  /** Those that it has used. They are kept until it ends, since what it left on the host may last only as they do. */
  readonly sessions = new Set<Session>();

  constructor(
    private readonly changes: Changes,
    private readonly isApartFromLogins: boolean,
    private readonly onEnd: () => void,
  ) {
    this.since = isApartFromLogins ? changes.lastForLogins : changes.count;
  }

  end(hasChanged: boolean): void {
    if (hasChanged) this.changes.count++;
    if (hasChanged && !this.isApartFromLogins) this.changes.lastForLogins = this.changes.count;
    this.onEnd();
  }
}

interface Visitable {
  visit(isApartFromLogins: boolean): Visit;
}

/** The visits of one call of a module or action. */
export class Visits {
  /** After an abort: settles once the host's work has been stopped, or left to finish. */
  stopping?: Promise<unknown>;
  #hasChanged = false;
  #isOver = false;
  #visits?: Map<Visitable, Visit>;

  constructor(
    /** No login can see what it changes, and nothing that it does depends on the login. Such tasks share sessions. */
    private isApartFromLogins = false,
    /** The playbook may call a command unchanged, so the host is asked whether its configuration is. */
    readonly doubtsCommands = false,
  ) {}

  to(link: Visitable): Visit {
    this.#visits ??= new Map();
    const visit = this.#visits.get(link) ?? link.visit(this.isApartFromLogins);
    this.#visits.set(link, visit);
    if (this.#isOver) visit.end(false);
    return visit;
  }

  /** For a task that turns out to change something else than the host of its shell. */
  standApart(): void {
    this.isApartFromLogins = true;
  }

  /** For a change that the task's result may not show. */
  noteChange(): void {
    this.#hasChanged = true;
  }

  end(hasChanged: boolean): void {
    this.#isOver = true;
    for (const visit of this.#visits?.values() ?? []) visit.end(hasChanged || this.#hasChanged);
  }
}
