import { shellSplit } from 'fettle/internal';
import { defineConnection } from 'fettle/plugin';
import { option, ownSetting } from './command-line.ts';
import { containerConnection, passVariables } from './container.ts';

export default defineConnection({
  doc: 'Runs tasks in a running container, with `podman exec`.',

  destination({ name, variables, user: defaultUser }, controller) {
    const setting = (key: string) =>
      variables.text(`ansible_${key}`) ?? ownSetting(controller, [`ANSIBLE_${key.toUpperCase()}`], [`defaults.${key}`]);
    const address =
      variables.text('ansible_host', 'ansible_podman_host') ?? ownSetting(controller, ['ANSIBLE_PODMAN_HOST']) ?? name;
    const user = variables.text('ansible_user') ?? defaultUser;
    const env = variables.table('ansible_podman_extra_env');
    const prefix = [
      setting('podman_executable') ?? 'podman',
      ...shellSplit(setting('podman_extra_args') ?? ''),
      ...['exec', '-i', ...option('-u', user), ...passVariables(env)],
      ...option('-w', variables.text('ansible_podman_working_directory')),
      ...['--', address],
    ];
    return { address, user, prefix, env, timeout: Number(setting('podman_timeout')) || undefined };
  },

  connect: async ({ prefix, env }, { controller }) => containerConnection(prefix, controller, env),
});
