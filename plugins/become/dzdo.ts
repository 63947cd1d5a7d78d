import { defineBecome } from 'fettle/plugin';
import { sudoMessages, withSudoFlags } from './sudo-like.ts';

export default defineBecome({
  doc: "Runs tasks as another user with Centrify's dzdo.",
  ...sudoMessages,
  prepare: (request) => withSudoFlags('dzdo', request, (argv) => ['-u', request.user, ...argv]),
});
