import { relative, resolve } from 'node:path';
import { locate, type Problem } from '../../diagnostics/diagnostic.ts';
import { nameSome } from '../../diagnostics/wording.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { defineCallback } from '../../plugin/callback.ts';
import type { Outcome } from '../../plugin/events.ts';
import { str } from '../../values/repr.ts';
import { escapeControls } from '../display/escape.ts';
import type { Screen } from '../display/screen.ts';

const MOST_HOSTS_NAMED = 5;
const LONGEST_MESSAGE = 2000;

const encode = (text: string, special: RegExp) => escapeControls(text.replace(special, encodeURIComponent));

/** Marks a problem at its file and line for GitHub Actions. Standard error leaves piped output as it was. */
export function annotate(screen: Screen, { summary, hint, span }: Omit<Problem, 'code'>, title = 'fettle'): void {
  const file = span && relative(process.env.GITHUB_WORKSPACE ?? '.', resolve(span.file.path));
  const properties = Object.entries({ ...(span && { file, line: locate(span).line }), title })
    .map(([name, value]) => `${name}=${encode(String(value), /[%\r\n:,]/g)}`)
    .join(',');
  const message = `${summary.slice(0, LONGEST_MESSAGE)}${hint ? `\n${hint}` : ''}`;
  screen.write(`::error ${properties}::${encode(message, /[%\r\n]/g)}\n`, { stderr: true });
}

function causeOf({ result, error }: Outcome): string {
  const message = error?.summary ?? str(result.get('msg') ?? result.get('censored') ?? 'failed');
  return [message, result.get('stderr')]
    .filter(Boolean)
    .map((part) => str(part ?? ''))
    .join('\n');
}

export const annotations = (screen: Screen) =>
  defineCallback({
    doc: 'Annotates failed tasks under GitHub Actions.',
    start() {
      /** Each host's failures. Only the recap tells how many of them were not rescued. */
      const failures = new Map<string, Outcome[]>();
      return {
        result(outcome) {
          const { host, status, ignored } = outcome;
          if (!ignored && (status === 'failed' || status === 'unreachable')) {
            failures.set(host, [...(failures.get(host) ?? []), outcome]);
          }
        },
        stats({ stats }) {
          const groups = new Map<string, { outcome: Outcome; hosts: string[] }>();
          for (const [host, { failed, unreachable }] of stats.hosts) {
            for (const outcome of failed + unreachable > 0
              ? (failures.get(host) ?? []).slice(-(failed + unreachable))
              : []) {
              const key = `${outcome.task.id}:${causeOf(outcome)}`;
              getOrAdd(groups, key, () => ({ outcome, hosts: [] })).hosts.push(host);
            }
          }
          failures.clear();
          for (const { outcome, hosts } of groups.values()) {
            const { task, status, error } = outcome;
            const title = `${task.name}: ${status} on ${nameSome(hosts, MOST_HOSTS_NAMED)}`;
            annotate(screen, { summary: causeOf(outcome), hint: error?.hint, span: error?.span ?? task.span }, title);
          }
        },
      };
    },
  });
