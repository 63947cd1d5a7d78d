import { assignments, words } from '../../shared/fields.ts';
import type { Collector, Facts } from '../shared/collector.ts';

const KEY_FOLDERS = ['/etc/ssh', '/etc/openssh', '/etc'];
const KEY_TYPES = ['dsa', 'rsa', 'ecdsa', 'ed25519'];
const keyFiles = (type: string) => KEY_FOLDERS.map((folder) => `${folder}/ssh_host_${type}_key.pub`);

export const sshHostKeys: Collector = {
  needs: () => ({ files: KEY_TYPES.flatMap(keyFiles) }),
  parse(survey) {
    const facts: Facts = {};
    for (const type of KEY_TYPES) {
      const found = keyFiles(type).map((path) => survey.value(path));
      const [keytype, key] = words(found.find(Boolean));
      facts[`ssh_host_key_${type}_public`] = key;
      facts[`ssh_host_key_${type}_public_keytype`] = keytype;
    }
    return facts;
  },
};

export const iscsi: Collector = {
  needs: { files: ['/etc/iscsi/initiatorname.iscsi'] },
  parse: (survey) => ({
    iscsi_iqn: assignments(survey.value('/etc/iscsi/initiatorname.iscsi')).get('InitiatorName') ?? '',
  }),
};

export const nvme: Collector = {
  needs: { files: ['/etc/nvme/hostnqn'] },
  parse: (survey) => ({ hostnqn: survey.value('/etc/nvme/hostnqn')?.match(/^nqn\..*/m)?.[0] ?? '' }),
};

export const fibreChannel: Collector = {
  needs: { files: ['/sys/class/fc_host/*/port_name'] },
  parse(survey) {
    const ports = [...survey.files].filter(([path]) => path.startsWith('/sys/class/fc_host/'));
    return { fibre_channel_wwn: ports.map(([, name]) => name.trim().replace(/^0x/, '')) };
  },
};
