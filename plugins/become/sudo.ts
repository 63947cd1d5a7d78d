import { defineBecome } from 'fettle/plugin';
import { sudoLimitsTime, sudoMessages, withSudoFlags } from './sudo-like.ts';

export default defineBecome({
  doc: 'Runs tasks as another user with sudo.',
  ...sudoMessages,
  limitsTime: sudoLimitsTime,

  prepare(request) {
    const { user, variables, settings } = request;
    const chdir =
      variables.text('ansible_sudo_chdir') ??
      settings.config.read({ type: 'str', env: ['ANSIBLE_SUDO_CHDIR'], ini: ['sudo_become_plugin.chdir'] });
    return withSudoFlags('sudo', request, (argv) => [...(chdir ? ['-D', chdir] : []), '-u', user, ...argv]);
  },
});
