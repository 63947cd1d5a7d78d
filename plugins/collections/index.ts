import type { Builtins } from 'fettle/internal';

export default {
  traits: {
    'ansible.windows.setup': { gathersEnvironment: true },
    'ansible.windows.win_command': { freeForm: 'command-line' },
    'ansible.windows.win_shell': { freeForm: 'command-line' },
  },
} satisfies Builtins['collections'];
