import { closest } from 'fettle/internal';
import { ModuleFailure } from 'fettle/plugin';

interface Subset {
  /** Gathered unless `!min` is given. */
  readonly minimal?: true;
  /** Other names that select it. */
  readonly aliases?: string;
  /** Gathered with it, even when excluded. They come earlier in the table. */
  readonly requires?: readonly string[];
}

const SUBSETS = {
  platform: { minimal: true, aliases: 'architecture kernel kernel_version machine machine_id python_version system' },
  distribution: {
    minimal: true,
    aliases: 'distribution_major_version distribution_release distribution_version os_family',
  },
  lsb: { minimal: true },
  selinux: { minimal: true },
  apparmor: { minimal: true },
  fips: { minimal: true },
  python: { minimal: true },
  caps: { minimal: true, aliases: 'system_capabilities system_capabilities_enforced' },
  pkg_mgr: { minimal: true, requires: ['distribution'] },
  service_mgr: { minimal: true, requires: ['platform', 'distribution'] },
  cmdline: { minimal: true },
  date_time: { minimal: true },
  env: { minimal: true },
  dns: { minimal: true },
  local: { minimal: true },
  ssh_pub_keys: {
    minimal: true,
    aliases: `ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public
      ssh_host_key_rsa_public`,
  },
  user: {
    minimal: true,
    aliases:
      'effective_group_ids effective_user_id real_user_id user_dir user_gecos user_gid user_id user_shell user_uid',
  },
  chroot: { aliases: 'is_chroot' },
  loadavg: {},
  systemd: {},
  hardware: { aliases: 'devices mounts processor processor_cores processor_count', requires: ['platform'] },
  network: {
    aliases: 'all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 interfaces',
    requires: ['platform', 'distribution'],
  },
  virtual: { aliases: 'virtualization_role virtualization_tech_guest virtualization_tech_host virtualization_type' },
  fibre_channel_wwn: {},
  iscsi: {},
  nvme: {},
  facter: {},
  ohai: {},
} as const satisfies Record<string, Subset>;

export type SubsetName = keyof typeof SUBSETS;

const subset = (name: SubsetName): Subset => SUBSETS[name];
const namesOf = (name: SubsetName) => [name, ...(subset(name).aliases?.split(/\s+/) ?? [])];

/** The subsets that `gather_subset` selects, in the order to gather them. As in Ansible, it starts from `min`. */
export function chooseSubsets(wishes: readonly string[]): SubsetName[] {
  const all = Object.keys(SUBSETS) as SubsetName[];
  const asked = wishes.filter((wish) => !wish.startsWith('!'));
  refuseUnknown(asked, ['all', 'min', ...all.flatMap(namesOf)]);
  const isChosen = (name: SubsetName) => {
    if (namesOf(name).some((alias) => asked.includes(alias))) return true;
    if (wishes.includes(`!${name}`)) return false;
    return subset(name).minimal ? !wishes.includes('!min') : asked.includes('all') && !wishes.includes('!all');
  };
  const chosen = new Set(all.filter(isChosen).flatMap((name) => [name, ...(subset(name).requires ?? [])]));
  return all.filter((name) => chosen.has(name));
}

function refuseUnknown(asked: readonly string[], known: readonly string[]): void {
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const guess = closest(unknown, known);
  const hint = guess ? `did you mean "${guess}"?` : `the subsets are ${known.toSorted().join(', ')}`;
  throw new ModuleFailure(`Bad subset '${unknown}' given in gather_subset`, {}, hint);
}
