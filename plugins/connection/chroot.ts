import { statSync } from 'node:fs';
import { parseBoolean } from 'fettle/internal';
import { defineConnection, Unreachable } from 'fettle/plugin';
import { commandLineConnection, ownSetting } from './command-line.ts';

export default defineConnection({
  doc: "Runs tasks inside a directory of the controller, whose path is the host's address.",

  destination({ name, variables }, controller) {
    const skipCheck = ownSetting(
      controller,
      ['ANSIBLE_CHROOT_DISABLE_ROOT_CHECK'],
      ['chroot_connection.disable_root_check'],
    );
    return {
      address: controller.settings.config.path(variables.text('ansible_host') ?? name),
      user: 'root',
      program:
        variables.text('ansible_chroot_exe') ??
        ownSetting(controller, ['ANSIBLE_CHROOT_EXE'], ['chroot_connection.exe']) ??
        'chroot',
      needsRoot: !(variables.flag('ansible_chroot_disable_root_check') ?? parseBoolean(skipCheck ?? false)),
    };
  },

  async connect({ address, program, needsRoot }, { controller }) {
    if (needsRoot && process.geteuid?.() !== 0) {
      const hint = 'run fettle as root, or set ansible_chroot_disable_root_check';
      throw new Unreachable({ code: 'needs-root', summary: 'the chroot connection needs root', hint });
    }
    if (!statSync(address, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Unreachable({ code: 'no-chroot', summary: `${address} is not a directory` });
    }
    return commandLineConnection([program, address], controller);
  },
});
