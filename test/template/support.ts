import { join } from 'node:path';
import { builtins } from '../../plugins/index.ts';
import { startProject } from '../../src/executor/run/start-project.ts';
import { Expression, Template } from '../../src/values/deferred.ts';
import { repr } from '../../src/values/repr.ts';
import { scratch } from '../support/cli.ts';

/**
 * A templar in a project of its own. `yaml` is its variables as a playbook would write them, `data` those that came
 * from a host, and `filters` are extra plugins.
 */
export async function setUp(yaml = '{}', { data = {}, files = {}, env = {}, filters = {} } = {}) {
  const folder = scratch({ 'vars.yml': yaml, ...files });
  const warnings = [];
  const extra = Object.entries(filters).map(([name, plugin]) => [name, async () => ({ default: plugin })]);
  const { project } = await startProject(
    { ...builtins, filter: { ...builtins.filter, ...Object.fromEntries(extra) } },
    {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: folder, ...env },
      onEvent: (event) => event.type === 'diagnostic' && warnings.push(event.diagnostic.code),
    },
  );
  const variables = new Map([...project.files.readData(join(folder, 'vars.yml')), ...Object.entries(data)]);
  const templar = project.templar({ get: (name) => variables.get(name), names: () => variables.keys() });
  return {
    folder,
    project,
    templar,
    variables,
    warnings,
    /** The result as Python would write it. */
    render: async (source) => repr(await templar.settle(() => templar.render(new Template(source)))),
    holds: async (source) => templar.settle(() => templar.condition(new Expression(source))),
  };
}

export const failureOf = (promise) =>
  promise.then(
    (value) => ({ code: `no failure, but ${value}` }),
    (error) => error.diagnostic ?? Promise.reject(error),
  );
