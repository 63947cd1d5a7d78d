import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPlaybook } from 'fettle';
import { Lines } from '../../src/executor/journal/lines.ts';
import { scratch } from '../support/cli.ts';

/** Logs a word for its host. */
export const log = (word) => `shell: echo "{{ inventory_hostname }}:${word}" >>log`;

/** A task that fails on a host while the file `broken` names that host. */
export const FRAGILE = `{name: Fragile, shell: '! grep -qsw {{ inventory_hostname }} broken'}`;

/** A play with these entries as its tasks, and `more` as further keywords. */
export const playOf = (tasks, more = '') =>
  `- hosts: all\n  gather_facts: false\n${more && `  ${more}\n`}  tasks:\n${tasks.map((task) => `    - ${task.replaceAll('\n', '\n      ')}\n`).join('')}`;

/** A project whose site.yml is run, and resumed, in this process. Host `a` starts out broken. */
export function project(files, { hosts = 'a,', settings: usual } = {}) {
  const cwd = scratch({ broken: 'a', ...(typeof files === 'string' ? { 'site.yml': files } : files) });
  const path = (name) => join(cwd, name);
  const read = (name) => readFileSync(path(name), 'utf8');
  const write = (name, text) => writeFileSync(path(name), text);

  /** `logged` is what this run added to the log. */
  async function run({ settings, ...options } = {}) {
    write('log', '');
    const events = [];
    const outcome = await runPlaybook('site.yml', {
      cwd,
      env: { HOME: cwd, PATH: process.env.PATH },
      settings: { inventory: [hosts], transport: 'local', forks: 1, ...usual, ...settings },
      onEvent: (event) => events.push(event),
      ...options,
    }).catch((error) => ({ error }));
    const diagnostics = events.filter(({ type }) => type === 'diagnostic').map(({ diagnostic }) => diagnostic);
    return {
      ...outcome,
      events,
      logged: read('log').split('\n').filter(Boolean),
      recap: outcome.stats && Object.fromEntries(outcome.stats.hosts),
      codes: diagnostics.map(({ code }) => code),
      warnings: diagnostics.filter(({ code }) => !/resum/.test(code)).map(({ summary }) => summary),
    };
  }

  return {
    cwd,
    path,
    read,
    write,
    has: (name) => existsSync(path(name)),
    edit: (name, from, to) => write(name, read(name).replace(from, to)),
    /** The text of each line's records, as someone who has the local key can read it. */
    opened() {
      const [header, ...body] = read('journal').split('\n');
      const lines = Lines.following(header, { settings: { home: path('.ansible') } }, 'journal');
      return body.filter((line) => line && line !== 'finished').map((line) => JSON.stringify(lines.read(line)));
    },
    mend: () => write('broken', ''),
    run,
    start: (options) => run({ journal: 'journal', ...options }),
    resume: ({ at, anyway, interrupted, ...options } = {}) =>
      run({ resume: { file: 'journal', at, anyway, interrupted }, ...options }),
    /** Runs until it fails, mends the hosts, and resumes. */
    async failAndResume(options) {
      const first = await this.start(options);
      if (first.exitCode !== 2) throw first.error ?? new Error(`the first run exited with ${first.exitCode}`);
      this.mend();
      const second = await this.resume(options);
      if (second.error) throw second.error;
      return { ...second, first };
    },
    /** Interrupts the run once a command has written the file `started`. */
    async interrupted(options) {
      const controller = new AbortController();
      const watch = setInterval(() => existsSync(path('started')) && controller.abort(), 10);
      return run({ journal: 'journal', signal: controller.signal, ...options }).finally(() => clearInterval(watch));
    },
  };
}
