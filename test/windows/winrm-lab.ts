import { afterAll, beforeAll } from 'vitest';
import { PASSWORD, winRmServer } from '../support/winrm.ts';
import { describeWindows } from './lab.ts';

/**
 * Runs a line with the environment that sshd would give it. Ansible's uploads have paths with backslashes, which on
 * Linux are names in the home folder, so those files are then put in their places.
 */
const RUN = String.raw`cd; set -a; . /etc/environment; PATH=/usr/local/bin:$PATH
  (eval "$0"); rc=$?
  for name in \\*; do [ ! -e "$name" ] || mv "$name" "$(printf %s "$name" | tr '\\' /)"; done
  exit $rc`;
const AS_WIN = ['runuser', '-u', 'win', '--', 'sh', '-c', RUN];

/** As `describeWindows`. `lab.serve` starts a WinRM service, whose `variables` are for a line of an inventory. */
export function describeWinRm(name, body) {
  describeWindows(name, (lab) => {
    let server;
    beforeAll(() => {
      server = winRmServer({ start: (argv) => lab.machine.start(argv) });
    });
    afterAll(() => server?.stop());
    lab.serve = async (options) => {
      const service = await server.serve({ interpreter: AS_WIN, ...options });
      const place = `ansible_host=127.0.0.1 ansible_port=${service.port} ansible_winrm_scheme=http`;
      return {
        ...service,
        variables: `ansible_connection=winrm ${place} ansible_user=win ansible_password="${PASSWORD}"`,
      };
    };
    body(lab);
  });
}
