import { runPlaybook, toPlain } from 'fettle';
import { scratch } from '../support/cli.ts';

export const PLAY = '- hosts: all\n  gather_facts: false\n';

/** Runs site.yml in this process. `lines` has "host: task: status" for each result, and `said` what debug printed. */
export async function play(files, { hosts = 'web1,', settings, ...options } = {}) {
  const cwd = scratch(files);
  const events = [];
  const outcome = await runPlaybook('site.yml', {
    cwd,
    env: { HOME: cwd, PATH: process.env.PATH },
    settings: { inventory: [hosts], transport: 'local', forks: 1, ...settings },
    onEvent: (event) => events.push(event),
    ...options,
  }).catch((error) => ({ error }));
  const results = events.filter(({ type }) => type === 'result');
  return {
    ...outcome,
    cwd,
    events,
    results,
    lines: results.map(({ host, task, status }) => `${host}: ${task.name}: ${status}`),
    said: results
      .filter(({ task, status }) => task.action === 'debug' && status === 'ok')
      .map(({ result }) => toPlain(result).msg),
    warnings: events.filter(({ type }) => type === 'diagnostic').map(({ diagnostic }) => diagnostic),
  };
}
