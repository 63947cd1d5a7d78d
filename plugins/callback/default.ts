import { type CallbackHandlers, follows, locate, printRecap, type TaskInfo } from 'fettle/internal';
import { type CallbackContext, defineCallback, type EventOf, type Outcome, str } from 'fettle/plugin';
import { chosenFormat } from './shared/chosen-format.ts';
import { type ResultFormat, toJson, trimDebug, without } from './shared/format.ts';
import { withCommandHeadline } from './shared/headline.ts';
import {
  describeArguments,
  hostLabel,
  isInclude,
  isLockstep,
  printDiffs,
  printLive,
  STATUS_TONES,
} from './shared/outcome.ts';

/** Without its role's name, unless the task has no name of its own. */
function ownName({ name, role, action }: TaskInfo): string {
  const own = role && name.startsWith(`${role} : `) ? name.slice(`${role} : `.length) : name;
  return own === action ? name : own;
}

export class DefaultOutput implements CallbackHandlers {
  /** Otherwise a banner is printed whenever the task changes. */
  #lockstep = true;
  #dryRun = false;
  /** The task that the last banner named. */
  #bannerOf: string | undefined;

  constructor(
    private readonly context: CallbackContext,
    private readonly format: ResultFormat,
  ) {}

  'playbook-start'({ path, checkMode }: EventOf<'playbook-start'>): void {
    const { display, settings } = this.context;
    this.#dryRun = Boolean(checkMode) && settings.checkModeMarkers;
    if (settings.verbosity > 1) display.banner(`PLAYBOOK: ${path.slice(path.lastIndexOf('/') + 1)}`);
    if (this.#dryRun) display.banner('DRY RUN');
  }

  'play-start'({ play }: EventOf<'play-start'>): void {
    const name = play.name.trim();
    this.#lockstep = isLockstep(play);
    this.#bannerOf = undefined;
    this.context.display.banner(`PLAY${name && ` [${name}]`}${this.#marker(play.checkMode)}`);
  }

  'no-hosts-matched'(): void {
    this.context.display.print('skipping: no hosts matched', { tone: 'skip' });
  }

  'no-hosts-remaining'(): void {
    // Ansible quirk: it says so twice.
    this.context.display.banner('NO MORE HOSTS LEFT');
    this.context.display.banner('NO MORE HOSTS LEFT');
  }

  'task-start'({ task }: EventOf<'task-start'>): void {
    if (!this.#lockstep) return;
    const { displayOkHosts, displaySkippedHosts } = this.context.settings;
    this.#bannerOf = undefined;
    if (displayOkHosts && displaySkippedHosts) this.#banner(task);
  }

  'host-start'({ task, host }: EventOf<'host-start'>): void {
    const { display, settings } = this.context;
    if (settings.showPerHostStart) {
      display.print(` [started ${task.isHandler ? 'HANDLER' : 'TASK'}: ${task.name} on ${host}]`, { tone: 'ok' });
    }
  }

  'item-result'(item: EventOf<'item-result'>): void {
    if (!this.#isShown(item)) return;
    this.#banner(item.task);
    const label = `(item=${str(item.label)})`;
    if (item.status === 'failed' || item.status === 'unreachable') {
      this.#failure(item, `failed: [${hostLabel(item)}] ${label}`, 'error');
    } else if (item.status === 'skipped') {
      this.#line(item, `skipping: [${item.host}] => ${label} `);
    } else {
      printDiffs(item, this.format, this.context);
      this.#line(item, `${item.status}: [${hostLabel(item)}] => ${label}`);
    }
  }

  result(outcome: EventOf<'result'>): void {
    if (!this.#isShown(outcome)) return;
    this.#banner(outcome.task);
    const itemsSaidIt =
      outcome.looped && !(outcome.result.has('censored') && follows(this.context.settings, 'oldHiddenLoops'));
    if (outcome.status === 'skipped') {
      this.#line(
        itemsSaidIt ? { ...outcome, result: without(outcome.result, ['results']) } : outcome,
        `skipping: [${outcome.host}]`,
      );
    } else if (outcome.status === 'unreachable') {
      this.#failure(outcome, `fatal: [${hostLabel(outcome)}]: UNREACHABLE!`, 'unreachable');
    } else if (outcome.status === 'failed') {
      // Ansible trims a debug task's result to its message first, and so forgets that it had items.
      if (!itemsSaidIt || outcome.task.gives === 'message') {
        this.#failure(outcome, `fatal: [${hostLabel(outcome)}]: FAILED!`, 'error');
      }
    } else if (!itemsSaidIt) {
      printDiffs(outcome, this.format, this.context);
      this.#line(outcome, `${outcome.status}: [${hostLabel(outcome)}]`);
    }
    if (outcome.ignored) this.context.display.print('...ignoring', { tone: 'skip' });
  }

  retry(event: EventOf<'retry'>): void {
    const { display, settings } = this.context;
    const line = `FAILED - RETRYING: [${hostLabel(event)}]: ${ownName(event.task)} (${event.retriesLeft} retries left).`;
    const isVerbose = event.show === 'always' || settings.verbosity > 2;
    const result = isVerbose ? `Result was: ${this.format.result(event.result, event.show === 'always')}` : '';
    display.print(line + result, { tone: 'debug' });
  }

  async({ host, state, jobId, result }: EventOf<'async'>): void {
    const flag = (name: string) => ` ${name}=${str(result.get(name) ?? null)}`;
    const progress = state === 'poll' ? flag('started') + flag('finished') : '';
    this.context.display.print(`ASYNC ${state.toUpperCase()} on ${host}: jid=${jobId}${progress}`, { tone: 'debug' });
  }

  include({ source, hosts, label }: EventOf<'include'>): void {
    if (!this.context.settings.displayIncludedHosts) return;
    const item = label === undefined ? '' : ` => (item=${str(label)})`;
    this.context.display.print(`included: ${source} for ${hosts.join(', ')}${item}`, { tone: 'included' });
  }

  notify({ handler, host }: EventOf<'notify'>): void {
    const { display, settings } = this.context;
    if (settings.verbosity > 1) {
      display.print(`NOTIFIED HANDLER ${handler} for ${host}`, { tone: 'verbose', only: 'screen' });
    }
  }

  output(event: EventOf<'output'>): void {
    this.#banner(event.task);
    printLive(this.context.display, event);
  }

  stats({ stats }: EventOf<'stats'>): void {
    const { display, settings } = this.context;
    printRecap(display, stats.hosts);
    if (settings.showCustomStats && stats.custom.size > 0) {
      const oneLine = (host: string) => toJson(stats.custom.get(host) ?? null, 1).replaceAll('\n', '');
      display.banner('CUSTOM STATS: ');
      for (const host of [...stats.custom.keys()].sort()) {
        if (host !== '_run') display.print(`\t${host}: ${oneLine(host)}`);
      }
      if (stats.custom.has('_run')) display.print(`\n\tRUN: ${oneLine('_run')}`);
      display.print('', { only: 'screen' });
    }
    if (this.#dryRun) display.banner('DRY RUN');
  }

  #isShown({ status, task }: Outcome): boolean {
    const { displayOkHosts, displaySkippedHosts } = this.context.settings;
    if (status === 'skipped') return displaySkippedHosts;
    if (status !== 'ok' && status !== 'changed') return true;
    if (!isInclude(task)) return status === 'changed' || displayOkHosts;
    this.#banner(task); // its "included:" line follows
    return false;
  }

  #banner(task: TaskInfo): void {
    if (this.#bannerOf === task.id) return;
    this.#bannerOf = task.id;
    const { display, settings } = this.context;
    const args = settings.displayArgsToStdout && task.args ? ` ${describeArguments(task)}` : '';
    const prefix = task.isHandler ? 'RUNNING HANDLER' : 'TASK';
    display.banner(`${prefix} [${task.name.trim()}${args}]${this.#marker(task.checkMode)}`);
    if (settings.verbosity > 1) this.#taskPath(task);
  }

  #marker(checkMode: boolean): string {
    return checkMode && this.context.settings.checkModeMarkers ? ' [CHECK MODE]' : '';
  }

  #taskPath({ span }: TaskInfo): void {
    if (span) this.context.display.print(`task path: ${span.file.path}:${locate(span).line}`, { tone: 'debug' });
  }

  #line(outcome: Outcome, line: string): void {
    const { display, settings } = this.context;
    const withResult = outcome.show ? outcome.show === 'always' : settings.verbosity > 0;
    display.print(withResult ? this.#withResult(outcome, line) : line, { tone: STATUS_TONES[outcome.status] });
  }

  #failure(outcome: Outcome, line: string, tone: 'error' | 'unreachable'): void {
    const { display, settings } = this.context;
    const stderr = settings.displayFailedStderr;
    const { error } = outcome;
    if (error) display.diagnostic(display.isTerminal ? withCommandHeadline(error, outcome) : error, { stderr });
    const isItem = 'label' in outcome;
    if (settings.showTaskPathOnFailure && settings.verbosity < 2 && !isItem) this.#taskPath(outcome.task);
    display.print(this.#withResult(outcome, line), { tone, stderr });
  }

  #withResult(outcome: Outcome, line: string): string {
    return `${line} => ${this.format.result(trimDebug(outcome), outcome.show === 'always')}`;
  }
}

export default defineCallback({
  doc: 'Prints a banner for each play and task, a line for each host, and a recap.',
  stdout: true,
  start: (context) => new DefaultOutput(context, chosenFormat(context.settings)),
});
