import { defineTest, isTruthy, optional, str, type Value, valueError } from 'fettle/plugin';
import { entryOf } from '../../filter/shared/parameters.ts';
import { compareVersions, VERSION_SCHEMES } from '../../filter/shared/versions.ts';

/** The signs of the comparison that each operator accepts. */
const OPERATORS = {
  ...{ '==': [0], '=': [0], eq: [0], '!=': [-1, 1], '<>': [-1, 1], ne: [-1, 1] },
  ...{ '<': [-1], lt: [-1], '<=': [-1, 0], le: [-1, 0], '>': [1], gt: [1], '>=': [0, 1], ge: [0, 1] },
};

const versionText = (what: string) => (value: Value) => {
  if (!isTruthy(value)) throw valueError(`${what} cannot be empty`);
  return str(value);
};

const version = defineTest({
  doc: 'Compares two versions: loose, strict, semver or pep440.',
  input: versionText('the version value'),
  parameters: {
    version: versionText('the version to compare against'),
    operator: optional(entryOf(OPERATORS), OPERATORS.eq),
    strict: optional(isTruthy),
    version_type: optional(entryOf(VERSION_SCHEMES)),
  },
  run(own, { version: other, operator, strict, version_type }) {
    if (strict !== undefined && version_type) throw valueError('strict and version_type cannot both be given');
    return operator.includes(Math.sign(compareVersions(own, other, strict ? VERSION_SCHEMES.strict : version_type)));
  },
});

export default { version, version_compare: version };
