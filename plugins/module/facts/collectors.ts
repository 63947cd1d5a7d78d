import { network as bsdNetwork } from './bsd/network.ts';
import * as bsd from './bsd/system.ts';
import { dateTime } from './common/date-time.ts';
import { fibreChannel, iscsi, nvme, sshHostKeys } from './common/identifiers.ts';
import { local } from './common/local.ts';
import { lsb } from './common/lsb.ts';
import { packageManager, serviceManager, systemd } from './common/managers.ts';
import { facter, ohai } from './common/other-tools.ts';
import { platform, python } from './common/platform.ts';
import { dns } from './common/resolver.ts';
import { env, user } from './common/user.ts';
import { devices, volumeGroups } from './linux/devices.ts';
import { distribution } from './linux/distribution.ts';
import { machine } from './linux/hardware.ts';
import { apparmor, capabilities, chroot, cmdline, fips, loadAverage, selinux } from './linux/kernel.ts';
import { mounts } from './linux/mounts.ts';
import { network } from './linux/network.ts';
import { virtual } from './linux/virtual.ts';
import type { Collector } from './shared/collector.ts';
import type { SubsetName } from './subsets.ts';

type Collectors = Readonly<Record<SubsetName, readonly Collector[]>>;

const LINUX: Collectors = {
  platform: [platform],
  distribution: [distribution],
  lsb: [lsb],
  selinux: [selinux],
  apparmor: [apparmor],
  fips: [fips],
  python: [python],
  caps: [capabilities],
  pkg_mgr: [packageManager],
  service_mgr: [serviceManager],
  cmdline: [cmdline],
  date_time: [dateTime],
  env: [env],
  dns: [dns],
  local: [local],
  ssh_pub_keys: [sshHostKeys],
  user: [user],
  chroot: [chroot],
  loadavg: [loadAverage],
  systemd: [systemd],
  hardware: [machine, devices, volumeGroups, mounts],
  network: [network],
  virtual: [virtual],
  fibre_channel_wwn: [fibreChannel],
  iscsi: [iscsi],
  nvme: [nvme],
  facter: [facter],
  ohai: [ohai],
};

/** The other collectors of Linux's kernel find nothing there, and so report that its features are off. */
const BSD: Collectors = {
  ...LINUX,
  distribution: [bsd.distribution],
  hardware: [bsd.hardware],
  network: [bsdNetwork],
  virtual: [bsd.virtual],
};

export const hasCollectors = (kernel: string): boolean => /^(Linux|Darwin|DragonFly|(Free|Net|Open)BSD)$/.test(kernel);

export const collectorsFor = (kernel: string): Collectors => (kernel === 'Linux' ? LINUX : BSD);
