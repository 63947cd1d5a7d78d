import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { emptyList, off, on, oneOf, unset } from '../../shared/specs.ts';

export const options = defineOptions(
  {
    name: {
      ...emptyList(
        'Packages: name, name-1.0, "name >= 1.0", @group, a file that one provides, or the path or URL of an RPM.',
      ),
      aliases: ['pkg'],
    },
    state: {
      type: 'str',
      choices: ['absent', 'present', 'installed', 'removed', 'latest'],
      doc: 'The default is present, or absent if autoremove is set. latest with the name * upgrades everything.',
    },
    list: { type: 'str', doc: 'Only report: installed, available, updates, repos, or the packages that match a name.' },
    update_cache: { ...off("Check the repositories' metadata first."), aliases: ['expire-cache'] },
    cacheonly: off('Use the metadata at hand, and fetch none.'),
    enablerepo: emptyList('Repositories to switch on for this task.'),
    disablerepo: emptyList('Repositories to switch off for this task.'),
    enable_plugin: emptyList("dnf's plugins to switch on for this task."),
    disable_plugin: emptyList("dnf's plugins to switch off for this task."),
    exclude: emptyList('Packages to leave alone.'),
    disable_excludes: { type: 'str', doc: 'Ignore the configured excludes: all, main, or those of one repository.' },
    update_only: off('Leave out packages that are not installed yet.'),
    security: off('With latest, take only security updates.'),
    bugfix: off('With latest, take only bug fixes.'),
    allow_downgrade: off(
      'Downgrade a package whose installed version is newer than the one named. Otherwise the newer version is accepted.',
    ),
    allowerasing: off('Remove packages that stand in the way.'),
    autoremove: off('Remove dependencies that nothing needs any more.'),
    install_weak_deps: on('Install recommended packages too.'),
    best: unset("Fail rather than settle for an older version. The host's setting holds when omitted."),
    nobest: unset('The opposite of best.'),
    skip_broken: off('Pass over packages that are missing or cannot be installed.'),
    disable_gpg_check: off("Do not check packages' signatures, which even a local file needs otherwise."),
    sslverify: on("Check the repositories' certificates."),
    validate_certs: on("Check the certificate of an RPM's URL."),
    download_only: off('Download the packages and do not install them.'),
    download_dir: { type: 'str', doc: 'Where download_only puts them.' },
    conf_file: { type: 'str', doc: 'The configuration file on the host.' },
    installroot: { type: 'str', default: '/', doc: 'The root to install under.' },
    releasever: { type: 'str', doc: "The release to install from, in place of the host's own." },
    lock_timeout: {
      type: 'int',
      default: 30,
      doc: 'Seconds to wait for another dnf.',
      noEffect: "dnf itself waits; the task's timeout limits that.",
    },
    use_backend: oneOf(
      ['auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4'],
      'auto',
      'The program to prefer. Otherwise dnf, dnf5 or yum, whichever the host has.',
    ),
    auto_install_module_deps: { ...on("Install Python's dnf library."), noEffect: 'No library is needed.' },
  },
  {
    mutuallyExclusive: [
      ['name', 'list'],
      ['best', 'nobest'],
    ],
  },
);

export type Args = ArgsOf<typeof options>;
