import { compare, unlessRefused } from 'fettle/internal';
import { int, type List, type Value, valueError } from 'fettle/plugin';

// Each scheme turns a version into a list that Python's ordering of lists sorts rightly.

const STRICT = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/;
const NUMBER = '0|[1-9]\\d*';
const LABEL = `(?:${NUMBER}|\\d*[a-zA-Z-][\\da-zA-Z-]*)`;
const SEMANTIC = new RegExp(
  `^(${NUMBER})\\.(${NUMBER})\\.(${NUMBER})(?:-(${LABEL}(?:\\.${LABEL})*))?(?:\\+[\\da-zA-Z-]+(?:\\.[\\da-zA-Z-]+)*)?$`,
);
const PEP440 =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;

const number = (digits = '0') => int(BigInt(digits));
const isNumber = (text: string) => /^\d+$/.test(text);

function parts(pattern: RegExp, version: string, scheme: string): (string | undefined)[] {
  const match = pattern.exec(version);
  if (!match) throw valueError(`'${version}' is not a valid ${scheme} version`);
  return match.slice(1);
}

/** Runs of digits, runs of lower-case letters, and whatever lies between them but dots. */
function looseVersion(version: string): List {
  return (version.match(/\d+|[a-z]+|[^\da-z.]+/g) ?? []).map((part) => (isNumber(part) ? number(part) : part));
}

function strictVersion(version: string): List {
  const [major, minor, patch, stage = 'final', serial] = parts(STRICT, version, 'strict');
  return [number(major), number(minor), number(patch), stage, number(serial)];
}

function semanticVersion(version: string): List {
  const [major, minor, patch, prerelease] = parts(SEMANTIC, version, 'semantic');
  const labels = prerelease?.split('.').map((label): Value => (isNumber(label) ? [0, number(label)] : [1, label]));
  return [number(major), number(minor), number(patch), labels ? [0, ...labels] : [1]];
}

function pep440Version(version: string): List {
  const [epoch, release = '', stage, serial, shortPost, longPost, dev, local] = parts(
    PEP440,
    version.trim().toLowerCase(),
    'PEP 440',
  );
  const post = shortPost ?? longPost;
  const isBareDevelopment = stage === undefined && post === undefined && dev !== undefined;
  const stageRank = isBareDevelopment ? 0 : stage === undefined ? 4 : ({ a: 1, b: 2 }[stage.charAt(0)] ?? 3);
  return [
    number(epoch),
    release
      .replace(/(?:\.0+)+$/, '')
      .split('.')
      .map(number),
    [stageRank, number(serial)],
    post === undefined ? [] : [number(post)],
    dev === undefined ? [1] : [0, number(dev)],
    local?.split(/[-_.]/).map((label): Value => (isNumber(label) ? [1, number(label)] : [0, label])) ?? [],
  ];
}

export const VERSION_SCHEMES = {
  loose: looseVersion,
  strict: strictVersion,
  semver: semanticVersion,
  semantic: semanticVersion,
  pep440: pep440Version,
};

export function compareVersions(a: string, b: string, scheme = looseVersion): number {
  const [x, y] = [scheme(a), scheme(b)];
  const order = unlessRefused(() => compare(x, y));
  if (order !== undefined) return order;
  throw valueError(`the versions '${a}' and '${b}' cannot be compared: one has a number where the other has text`);
}
