// PowerShell 7 on Linux stands in for a Windows host:
//
//   await prepareSsh(machine);
//   await addWindowsUser(machine);
//   await startSshd(machine);
import { join } from 'node:path';
import { condaPackage } from './ansible-core.ts';
import { addUser } from './sshd.ts';

export const pwsh = () => join(condaPackage('powershell'), 'powershell/pwsh');

/** Without these it spends time on the network at each start. */
export const PWSH_ENV = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };

/** Adds the user `win`, whose login shell is PowerShell, and gives PowerShell the names that it has on Windows. */
export async function addWindowsUser(machine, name = 'win') {
  await machine.sh(`
    for name in PowerShell powershell powershell.exe; do ln -sf ${pwsh()} /usr/local/bin/$name; done
    chmod a+x /root /root/.cache
    printf '%s\\n' ${Object.entries(PWSH_ENV)
      .map((pair) => pair.join('='))
      .join(' ')} TEMP=/tmp USERPROFILE=/home/${name} >>/etc/environment`);
  await addUser(machine, name, { shell: pwsh() });
}

export const WINDOWS_HOST = 'ansible_host=127.0.0.1 ansible_user=win ansible_shell_type=powershell';
