import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPlan, planPlaybook } from 'fettle';
import { scratch } from '../support/cli.ts';

export const PLAY = '- hosts: all\n  gather_facts: false\n  tasks:\n';

export const playOf = (...tasks) => PLAY + tasks.map((task) => `    - ${task}\n`).join('');

/** A project whose hosts are folders of this machine. Tasks find the host's own in the variable `root`. */
export function project(files, { hosts = ['web1'], ...shared } = {}) {
  const inventory = hosts
    .map((name) => `${name} ansible_connection=local root="{{ inventory_dir }}/${name}"\n`)
    .join('');
  const cwd = scratch({
    hosts: inventory,
    ...Object.fromEntries(hosts.map((name) => [`${name}/.keep`, ''])),
    ...files,
  });
  const optionsWith = ({ settings, env, ...more } = {}) => ({
    cwd,
    ...shared,
    env: { HOME: cwd, PATH: process.env.PATH, ...shared.env, ...env },
    settings: { inventory: ['hosts'], ...shared.settings, ...settings },
    ...more,
  });
  return {
    cwd,
    read: (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : undefined),
    write: (name, text) => writeFileSync(join(cwd, name), text),
    /** `listed` has "task: kind" for each finding, with its causes in brackets. */
    async plan(options) {
      const result = await planPlaybook('site.yml', { out: 'site.plan', ...optionsWith(options) });
      const findings = result.review.plays
        .flatMap(({ tasks }) => tasks)
        .flatMap(({ name, findings }) => findings.map((finding) => ({ name, ...finding })));
      return {
        ...result,
        listed: findings.map(({ name, kind, dependsOn }) => `${name}: ${kind}${dependsOn ? ` [${dependsOn}]` : ''}`),
        text: findings.flatMap(({ lines }) => lines.map(({ text }) => text)).join(''),
      };
    },
    /** `refused` has "host: task" for each refusal, and `said` their messages. */
    async apply(options) {
      const result = await applyPlan('site.plan', 'site.yml', optionsWith(options));
      const refusals = result.results.filter(({ error }) => error?.code === 'not-in-plan');
      return {
        ...result,
        refused: refusals.map(({ host, task }) => `${host}: ${task.name}`),
        said: refusals.map(({ error }) => error.summary).join('\n'),
      };
    },
  };
}
