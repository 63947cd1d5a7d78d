import { defineBecome } from 'fettle/plugin';
import { sudoLimitsTime, sudoMessages, withSudoFlags } from './sudo-like.ts';

export default defineBecome({
  doc: 'Runs tasks as another user with `sudo su -l`.',
  ...sudoMessages,
  limitsTime: sudoLimitsTime,
  variantOf: 'sudo',
  prepare: (request) =>
    withSudoFlags('sudo', request, (argv) => ['su', '-l', request.user, '-c', request.commandLine(argv)]),
});
