import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ExitCode, type RunStats, shortPlace } from 'fettle/internal';
import { defineCallback, type EventOf } from 'fettle/plugin';
import { Findings, textOf } from '../shared/findings.ts';
import { jsonFormat } from '../shared/format.ts';
import { Recorder, type TaskRecord } from '../shared/recorder.ts';
import page from './page.html';

/** The page must stay small enough to open; the end of a failure's output says most. */
const LONGEST_DETAIL = 20_000;

/** One letter for each host and task. The page reads the same letters, and "-" where a host had no result. */
const LETTERS = { ok: 'o', changed: 'c', skipped: 's', failed: 'f', unreachable: 'u', ignored: 'i' };

interface Cell {
  readonly letter: string;
  /** An index into the page's details, where 0 is no detail. */
  readonly detail: number;
}

function shorten(text: string): string {
  if (text.length <= LONGEST_DETAIL) return text;
  const half = LONGEST_DETAIL / 2;
  return `${text.slice(0, half)}\n[${text.length - LONGEST_DETAIL} characters left out]\n${text.slice(-half)}`;
}

function taskData({ task, results, start, end }: TaskRecord<Cell>, hosts: readonly string[], origin: number) {
  const cells = hosts.map((host) => results.get(host));
  return {
    name: task.name,
    path: task.span ? shortPlace(task.span) : '',
    start: start - origin,
    end: end - origin,
    letters: cells.map((cell) => cell?.kept.letter ?? '-').join(''),
    details: cells.map((cell) => cell?.kept.detail ?? 0),
    times: cells.map((cell) => (cell ? cell.end - cell.start : 0)),
  };
}

export default defineCallback({
  doc: 'Writes the run as one self-contained HTML page. `--report FILE` uses it.',
  start({ settings }) {
    const findings = new Findings(jsonFormat(settings), settings.diffContext);
    const details = new Map([['', 0]]);
    const recorder = new Recorder((outcome: EventOf<'result'>): Cell => {
      const text = shorten(textOf(findings.take(outcome)));
      if (!details.has(text)) details.set(text, details.size);
      return { letter: LETTERS[outcome.ignored ? 'ignored' : outcome.status], detail: details.get(text) ?? 0 };
    }, true);
    const started = Date.now();
    const playbooks: EventOf<'playbook-start'>[] = [];
    const errors: string[] = [];
    let recap: RunStats['hosts'] | undefined;

    function data() {
      const tasks = recorder.plays.flatMap((play) => play.tasks);
      const hosts = [...new Set(tasks.flatMap(({ results }) => [...results.keys()]))];
      hosts.sort(new Intl.Collator('en', { numeric: true }).compare);
      return {
        title: playbooks.map(({ path }) => basename(path)).join(', ') || 'Ad-hoc command',
        checkMode: playbooks.some(({ checkMode }) => checkMode),
        finished: recap !== undefined,
        started,
        elapsed: Date.now() - started,
        hosts,
        recap: hosts.map((host) => recap?.get(host) ?? null),
        errors,
        details: [...details.keys()],
        plays: recorder.plays.map(({ play, tasks }) => ({
          name: play.name,
          tasks: tasks.filter(({ results }) => results.size > 0).map((task) => taskData(task, hosts, started)),
        })),
      };
    }

    return {
      ...recorder.handlers,
      'playbook-start'(playbook) {
        playbooks.push(playbook);
        recap = undefined;
      },
      'item-result': (item) => findings.addItem(item),
      diagnostic: ({ diagnostic }) => diagnostic.severity === 'error' && errors.push(diagnostic.summary),
      stats({ stats, exitCode }) {
        recap = stats.hosts;
        if (exitCode === ExitCode.interrupted) errors.push('The run was interrupted.');
      },
      close() {
        // With no "<" in the data, nothing in it can end its script element.
        const json = JSON.stringify(data()).replaceAll('<', '\\u003c');
        mkdirSync(dirname(settings.reportFile), { recursive: true });
        writeFileSync(
          settings.reportFile,
          page.replace('"THE RUN"', () => json),
          { mode: 0o600 },
        );
      },
    };
  },
});
