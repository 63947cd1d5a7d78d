import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { list, off, on, oneOf, unset } from '../../shared/specs.ts';
import { cacheRetryOptions } from './cache.ts';

export const options = defineOptions(
  {
    name: {
      ...list('Packages, each as name, name=version or name>=version. Names and exact versions may hold wildcards.'),
      aliases: ['package', 'pkg'],
    },
    state: oneOf(
      ['absent', 'build-dep', 'latest', 'present', 'fixed', 'installed', 'removed'],
      'present',
      'build-dep installs what building the packages needs; fixed also mends broken dependencies.',
    ),
    deb: { type: 'path', doc: 'Package files on the host, or their URLs, separated by commas.' },
    upgrade: oneOf(
      ['dist', 'full', 'no', 'safe', 'yes'],
      'no',
      'Upgrade every package. Only dist and full may remove others to do so.',
    ),
    update_cache: { ...unset('Fetch the package lists first.'), aliases: ['update-cache'] },
    cache_valid_time: {
      type: 'int',
      default: 0,
      doc: 'Fetch the package lists if they are older than this, in seconds.',
    },
    ...cacheRetryOptions,
    install_recommends: {
      ...unset("Whether recommended packages come too. The host's own setting holds when this is omitted."),
      aliases: ['install-recommends'],
    },
    default_release: { type: 'str', aliases: ['default-release'], doc: 'The release to prefer, as with apt-get -t.' },
    only_upgrade: off('Leave out packages that are not installed yet.'),
    purge: off('Delete the configuration of whatever is removed.'),
    autoremove: off('Remove dependencies that nothing needs any more.'),
    autoclean: off('Delete downloaded package files that no source offers any more.'),
    clean: off('Delete all downloaded package files first.'),
    fail_on_autoremove: off('Fail rather than remove any package.'),
    allow_downgrade: {
      ...off('Accept a version older than the installed one.'),
      aliases: ['allow-downgrade', 'allow_downgrades', 'allow-downgrades'],
    },
    allow_unauthenticated: {
      ...off('Accept packages whose signature cannot be checked.'),
      aliases: ['allow-unauthenticated'],
    },
    allow_change_held_packages: off('Change packages even if they are on hold.'),
    force: off('Pass --force-yes, which turns off all of the checks above.'),
    dpkg_options: {
      type: 'str',
      default: 'force-confdef,force-confold',
      doc: "dpkg's options, without their dashes and separated by commas.",
    },
    policy_rc_d: {
      type: 'int',
      doc: 'The exit code of /usr/sbin/policy-rc.d while packages change. 101 keeps their services from starting.',
    },
    lock_timeout: { type: 'int', default: 60, doc: 'Seconds to wait for another apt or dpkg to end.' },
    force_apt_get: { ...off('Do not use aptitude.'), noEffect: 'apt-get is always used.' },
    auto_install_module_deps: on(
      'Fetch the package lists if the host has neither them nor python3-apt, unless update_cache is false.',
    ),
  },
  { mutuallyExclusive: [['deb', 'name']] },
);

export type Args = ArgsOf<typeof options>;
