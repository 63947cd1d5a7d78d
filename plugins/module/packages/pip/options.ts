import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { list, off, oneOf, unset } from '../../shared/specs.ts';

export const options = defineOptions(
  {
    name: list('Requirements as pip takes them: names with or without versions, paths or URLs.'),
    version: { type: 'str', doc: 'The version of a single name.' },
    requirements: { type: 'str', doc: 'A requirements file on the host.' },
    state: oneOf(
      ['absent', 'forcereinstall', 'latest', 'present'],
      'present',
      'Whether the packages are installed, and whether to upgrade or reinstall those that are.',
    ),
    virtualenv: { type: 'path', doc: 'The virtual environment to work in. It is made if it is missing.' },
    virtualenv_command: { type: 'path', default: 'virtualenv', doc: 'What makes it, such as "python3 -m venv".' },
    virtualenv_python: { type: 'str', doc: 'The Python of a new environment. Not for venv, which uses its own.' },
    virtualenv_site_packages: off("Let a new environment see the system's packages."),
    executable: { type: 'path', doc: "The pip program. Otherwise that of the host's Python." },
    extra_args: { type: 'str', doc: 'Further arguments for pip.' },
    editable: off('Install paths and URLs in editable mode.'),
    break_system_packages: off("Change a Python that the system's package manager looks after."),
    chdir: { type: 'path', doc: 'The directory to work in.' },
    umask: { type: 'str', doc: 'The umask for all that pip writes, in octal.' },
    use_mirrors: {
      ...unset("Use PyPI's mirrors."),
      deprecated: 'pip has no such option any more.',
      noEffect: 'pip has no such option any more.',
    },
  },
  {
    requiredOneOf: [['name', 'requirements']],
    mutuallyExclusive: [
      ['name', 'requirements'],
      ['executable', 'virtualenv'],
    ],
  },
);

export type Args = ArgsOf<typeof options>;
