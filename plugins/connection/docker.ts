import { parseBoolean, shellSplit } from 'fettle/internal';
import { defineConnection } from 'fettle/plugin';
import { option, ownSetting } from './command-line.ts';
import { containerConnection, passVariables } from './container.ts';

export default defineConnection({
  doc: 'Runs tasks in a running container, with `docker exec`.',

  destination({ name, variables, user: defaultUser }, controller) {
    const setting = (variable: string, env: string[], key: string) =>
      variables.text(`ansible_docker_${variable}`) ?? ownSetting(controller, env, [`docker_connection.${key}`]);
    const address = variables.text('ansible_host', 'ansible_docker_host') ?? name;
    const user = variables.text('ansible_user', 'ansible_docker_user') ?? defaultUser;
    const env = variables.table('ansible_docker_extra_env');
    const privileged = parseBoolean(setting('privileged', ['ANSIBLE_DOCKER_PRIVILEGED'], 'privileged') ?? false);
    const prefix = [
      'docker',
      ...shellSplit(setting('extra_args', [], 'extra_cli_args') ?? ''),
      ...['exec', '-i', ...option('-u', user), ...passVariables(env), ...(privileged ? ['--privileged'] : [])],
      ...option('-w', setting('working_dir', ['ANSIBLE_DOCKER_WORKING_DIR'], 'working_dir')),
      ...['--', address],
    ];
    return { address, user, prefix, env, timeout: variables.integer('ansible_docker_timeout') };
  },

  connect: async ({ prefix, env }, { controller }) => containerConnection(prefix, controller, env),
});
