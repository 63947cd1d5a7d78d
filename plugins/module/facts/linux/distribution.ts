import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { assignments, words } from '../../shared/fields.ts';
import type { Collector } from '../shared/collector.ts';

const FAMILIES = {
  RedHat: `RedHat|RHEL|Fedora|CentOS|Scientific|SLC|Ascendos|CloudLinux|PSBM|OracleLinux|OVS|OEL|Amazon|Amzn|Virtuozzo|XenServer|Alibaba|EulerOS|openEuler|AlmaLinux|Rocky|TencentOS|EuroLinux|Kylin Linux Advanced Server|MIRACLE`,
  Debian: `Debian|Ubuntu|Raspbian|Neon|KDE neon|Linux Mint|Linux Mint Debian Edition|SteamOS|Devuan|Kali|Cumulus Linux|Pop!_OS|Parrot|Pardus GNU/Linux|Uos|Deepin|OSMC|Univention Corporate Server`,
  Suse: 'SuSE|SLES|SLED|SLES_SAP|SUSE_LINUX|SL-Micro|openSUSE|openSUSE Leap|openSUSE Tumbleweed|openSUSE MicroOS',
  Archlinux: 'Archlinux|Antergos|Manjaro',
  Mandrake: 'Mandrake|Mandriva',
  Gentoo: 'Gentoo|Funtoo',
  ClearLinux: 'Clear Linux OS|Clear Linux Mix',
};

/** Ansible's names for the derivatives of Debian that it knows, by the first word of NAME in os-release, or else by ID. */
const DEBIAN_NAMES = new Map([
  ['LMDE', 'Linux Mint Debian Edition'],
  ['Parrot', 'Parrot'],
  ['debian', 'Debian'],
  ['raspbian', 'Debian'],
  ['ubuntu', 'Ubuntu'],
  ['linuxmint', 'Linux Mint'],
  ['devuan', 'Devuan'],
  ['kali', 'Kali'],
  ['parrot', 'Parrot'],
  ['cumulus-linux', 'Cumulus Linux'],
  ['deepin', 'Deepin'],
  ['uos', 'Uos'],
]);

const ETC_FILES = [
  ...['os', 'oracle', 'centos', 'redhat', 'alpine', 'arch', 'altlinux'].map((name) => `${name}-release`),
  'openwrt_release',
  'debian_version',
  'slackware-version',
];
const IS_FOR_SAP = sh`[ /etc/products.d/baseproduct -ef /etc/products.d/SLES_SAP.prod ] && echo yes`;

/** What tells a distribution apart. What it leaves out is taken from os-release. */
interface Identity {
  readonly name: string;
  readonly variety: string;
  /** Under /etc; os-release by default. */
  readonly file?: string;
  readonly searchString?: string;
  readonly version?: string;
  readonly minor?: string;
  readonly release?: string;
}

interface Evidence {
  readonly os: ReadonlyMap<string, string>;
  readonly isForSap: boolean;
  etc(name: string): string | undefined;
}

const firstWord = (text?: string) => words(text)[0] ?? '';

/** ALT has a redhat-release too. Its editions that do not say "ALT", such as Simply Linux, keep their own names. */
function altLinux({ etc }: Evidence): Identity | undefined {
  const line = etc('altlinux-release');
  if (!line) return undefined;
  const found = { variety: 'Altlinux', file: 'altlinux-release', release: /\d +\((.*)\)/.exec(line)?.[1] };
  return {
    ...found,
    ...(line.includes('ALT') ? { name: 'Altlinux', searchString: 'ALT' } : { name: firstWord(line) }),
  };
}

function redHatLike({ etc, os }: Evidence): Identity | undefined {
  if (etc('oracle-release')?.includes('Oracle Linux')) {
    return { name: 'OracleLinux', variety: 'OracleLinux', file: 'oracle-release', searchString: 'Oracle Linux' };
  }
  if (etc('centos-release')?.includes('CentOS Stream')) {
    return { name: 'CentOS', variety: 'CentOS', file: 'centos-release', release: 'Stream' };
  }
  const line = etc('redhat-release');
  if (!line) return undefined;
  const found = { variety: 'RedHat', file: 'redhat-release' };
  const [, version, codename] = / release (\d+(?:\.\d+)?)\S*(?: \((.*)\))?/.exec(line) ?? [];
  const name = firstWord(line);
  const own = {
    version: name === 'CentOS' ? version : (os.get('VERSION_ID') ?? version),
    release: codenameOf(os) ?? codename,
  };
  if (line.includes('Red Hat')) return { ...found, ...own, name: 'RedHat', searchString: 'Red Hat' };
  return { ...found, ...own, name };
}

function debianLike({ etc, os }: Evidence): Identity | undefined {
  const id = os.get('ID') ?? '';
  const name = DEBIAN_NAMES.get(firstWord(os.get('NAME'))) ?? DEBIAN_NAMES.get(id);
  if (name !== 'Debian') return name ? { name, variety: 'Debian' } : undefined;
  const point = etc('debian_version')?.trim();
  return {
    name,
    variety: 'Debian',
    version: id === 'debian' ? point : undefined,
    minor: point?.match(/^\d+\.(\d+)/)?.[1],
  };
}

function suseLike({ os, isForSap }: Evidence): Identity | undefined {
  if (!/suse|^sle[sd]/i.test(`${os.get('ID')} ${os.get('ID_LIKE')}`)) return undefined;
  const name = isForSap || os.get('VARIANT_ID') === 'sles-sap' ? 'SLES_SAP' : (os.get('NAME') ?? 'SuSE');
  // Ansible gives SL-Micro a release only where its file mentions openSUSE.
  if (name === 'SL-Micro' && !os.get('ID_LIKE')?.includes('opensuse')) return { name, variety: 'SUSE' };
  // The release is the service pack.
  const release = os.get('VERSION_ID')?.split('.')[1] ?? (name.startsWith('openSUSE') ? '' : '0');
  return { name, variety: 'SUSE', release };
}

function others({ etc, os }: Evidence): Identity {
  if (os.get('ID') === 'amzn') {
    return { name: 'Amazon', variety: 'Amazon', minor: os.get('VERSION_ID')?.split('.')[1] ?? 'NA' };
  }
  const alpine = etc('alpine-release')?.trim();
  if (alpine) return { name: 'Alpine', variety: 'Alpine', file: 'alpine-release', version: alpine };
  if (etc('arch-release') !== undefined) return { name: 'Archlinux', variety: 'Archlinux', file: 'arch-release' };
  if (os.get('NAME')?.includes('Arch Linux')) return { name: 'Archlinux', variety: 'Archlinux' };
  if (etc('openwrt_release')) return { name: 'OpenWrt', variety: 'OpenWrt', file: 'openwrt_release' };
  if (os.get('ID') === 'flatcar') return { name: 'Flatcar', variety: 'Flatcar' };
  const slackware = words(etc('slackware-version'))[1];
  if (slackware) return { name: 'Slackware', variety: 'Slackware', file: 'slackware-version', version: slackware };
  return { name: os.get('NAME') ?? 'OtherLinux', variety: 'NA' };
}

/** A codename in VERSION is all letters: "7 (Core)" has one, "22.03 (LTS-SP3)" has none. */
function codenameOf(os: Evidence['os']): string | undefined {
  return os.get('VERSION_CODENAME') ?? os.get('UBUNTU_CODENAME') ?? os.get('VERSION')?.match(/\((\D+)\)/)?.[1];
}

function evidenceOf(survey: Survey): Evidence {
  const { files } = survey;
  const os = assignments(files.get('/etc/os-release') ?? files.get('/usr/lib/os-release'));
  return { os, isForSap: survey.output('sap') !== '', etc: (name) => files.get(`/etc/${name}`) };
}

export const distribution: Collector = {
  needs: () => ({
    files: [...ETC_FILES.map((name) => `/etc/${name}`), '/usr/lib/os-release'],
    outputs: { sap: IS_FOR_SAP },
  }),
  parse(survey) {
    const evidence = evidenceOf(survey);
    const found =
      altLinux(evidence) ?? redHatLike(evidence) ?? debianLike(evidence) ?? suseLike(evidence) ?? others(evidence);
    const version = found.version || evidence.os.get('VERSION_ID') || 'NA';
    const family = Object.entries(FAMILIES).find(([, members]) => members.split('|').includes(found.name));
    return {
      distribution: found.name,
      distribution_version: version,
      distribution_major_version: version.split('.')[0],
      distribution_minor_version: found.minor,
      distribution_release: found.release ?? codenameOf(evidence.os) ?? 'NA',
      distribution_file_path: `/etc/${found.file ?? 'os-release'}`,
      distribution_file_variety: found.variety,
      distribution_file_parsed: found.file === 'arch-release' ? undefined : true,
      distribution_file_search_string: found.searchString,
      os_family: family?.[0] ?? found.name,
    };
  },
};
