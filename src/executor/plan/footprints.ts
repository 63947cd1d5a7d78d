import { sh } from '../../session/script.ts';
import { digestOf } from '../saved/digest.ts';
import { CallContext } from '../task/call-context.ts';
import { newOutcome } from '../task/outcome.ts';
import type { Change } from './change.ts';
import type { Entry } from './plan-file.ts';
import type { Call } from './trial.ts';

/** Prints a word for each path. `test` alone cannot tell a missing file from one in a closed folder. */
const survey = (paths: readonly string[]) => sh`for path in ${paths}; do
  if [ -e "$path" ] || [ -h "$path" ]; then echo present; continue; fi
  case $(ls -d "$path" 2>&1) in *': No such file or directory') echo missing ;; *) echo hidden ;; esac
done`;

/** What this apply has itself done to one host, which tells its own doing from drift. */
export class Footprints {
  /** Paths that were missing during this apply, so that whatever is there now came with it. */
  readonly #fresh = new Set<string>();
  readonly #changed = new Set<string>();
  /** The digest of each file's text, for as long as the plan accounts for all of it. */
  readonly #texts = new Map<string, string | undefined>();

  /** `unseen` are the paths that the plan said an earlier task may create. */
  constructor(private unseen: readonly string[]) {}

  /** Comes before each change to the host. It takes one round trip, and none once every path has been seen. */
  async lookAround({ job, call, surroundings }: Call): Promise<void> {
    const paths = this.unseen;
    if (paths.length === 0 || call.delegate || !call.callee.module) return;
    const apart = { ...surroundings, outcome: newOutcome(), isOnlyReading: () => false };
    const context = new CallContext(job, call, apart, job.services.signal);
    // A module that needs no POSIX shell may be what gives the host one.
    if (call.callee.module.runsOn || (await context.sessionKind()) !== 'posix') return;
    const answers = await context.host.probe(survey(paths)).then(
      ({ stdout }) => stdout.split('\n'),
      // The module meets the same trouble, or is there to wait until it is over.
      () => paths.map(() => 'hidden'),
    );
    for (const [index, path] of paths.entries()) if (answers[index] === 'missing') this.#fresh.add(path);
    this.unseen = paths.filter((_, index) => answers[index] === 'hidden');
  }

  /** Whether a change is the planned one, or a part of it, or differs only by this apply's earlier changes. */
  covers({ change: planned, follows }: Entry, found: Change, subjects: readonly string[]): boolean {
    if (planned === 'unknown') return true;
    const within = (part: 'edits' | 'contents' | 'others' | 'overwrites') => isSubset(found[part], planned?.[part]);
    const isFresh = follows === true && this.#fresh.has(subjects[0] ?? '');
    const isOurs = isFresh || (follows === true && subjects.some((subject) => this.#changed.has(subject)));
    if (!planned && !isOurs) return false;
    // Bytes from the controller owe nothing to the host. Where only attributes are left to set, none are sent.
    return (
      within('contents') &&
      (within('edits') || isFresh || (isOurs && this.#isAsLeft(subjects, found))) &&
      (isOurs || (within('others') && (!planned?.overwrites || within('overwrites')))) &&
      (isFresh || this.#removesOnlyKnown(found, planned))
    );
  }

  /** Having changed a folder does not account for the files in it. */
  #removesOnlyKnown({ removals = [] }: Change, planned: Change | undefined): boolean {
    if (removals.length === 0 || !planned?.removals) return true;
    return isSubset(removals, [...planned.removals, ...Array.from(this.#changed, digestOf)]);
  }

  record({ change: planned }: Entry, made: Change | undefined, subjects: readonly string[]): void {
    for (const subject of subjects) this.#changed.add(subject);
    if (!made?.after) return;
    const isAsPlanned = typeof planned === 'object' && planned.after === made.after;
    const isAccounted = isAsPlanned || this.#fresh.has(subjects[0] ?? '') || this.#isAsLeft(subjects, made);
    for (const subject of subjects) this.#texts.set(subject, isAccounted ? made.after : undefined);
  }

  #isAsLeft(subjects: readonly string[], { before }: Change): boolean {
    return before !== undefined && subjects.some((subject) => this.#texts.get(subject) === before);
  }
}

function isSubset(parts: readonly string[] = [], whole: readonly string[] = []): boolean {
  const known = new Set(whole);
  return parts.every((part) => known.has(part));
}
