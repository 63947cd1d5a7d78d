import { defineBecome, FettleError } from 'fettle/plugin';

/** As `become_flags` writes them. Without the underscores they are the names that Ansible.Become has. */
const CHOICES: Readonly<Record<string, readonly string[]>> = {
  logon_type: ['interactive', 'network', 'batch', 'service', 'unlock', 'network_cleartext', 'new_credentials'],
  logon_flags: ['with_profile', 'netcredentials_only'],
};

function parseFlag(flag: string): [string, string] {
  const [, name = '', list = ''] = /^(\w+)=(.*)$/.exec(flag.toLowerCase()) ?? [];
  const values = list.split(',').filter(Boolean);
  const isValid = values.every((value) => CHOICES[name]?.includes(value));
  if (isValid && (name === 'logon_flags' || values.length === 1))
    return [name, values.join().replaceAll('_', '') || '0'];
  const hint = Object.entries(CHOICES).map(([known, choices]) => `${known}= takes ${choices.join(', ')}`);
  throw new FettleError({ code: 'become-failed', summary: `"${flag}" is not a flag of runas`, hint: hint.join('; ') });
}

export default defineBecome({
  doc: 'Logs another user on, on a Windows host.',
  prepare() {
    throw new FettleError({
      code: 'wrong-session',
      summary: 'the become method runas is for Windows, but this host has a POSIX shell',
      hint: 'choose another become_method, or set ansible_shell_type to powershell or cmd',
    });
  },
  logOn(flags) {
    const given = new Map(flags.split(/\s+/).filter(Boolean).map(parseFlag));
    return { type: given.get('logon_type') ?? 'interactive', flags: given.get('logon_flags') ?? 'withprofile' };
  },
});
