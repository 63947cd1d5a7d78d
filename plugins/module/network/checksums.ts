import { CHECKSUM_ALGORITHMS, type ChecksumAlgorithm, linesOf, percentDecode, SHA3_ALGORITHMS } from 'fettle/internal';
import { ModuleFailure, Unsupported } from 'fettle/plugin';

const ONLY_IN_PYTHON = /^(blake2[bs]|md4|md5-sha1|ripemd160|sha512_2(24|56)|sm3|whirlpool)$/i;

export interface Checksum {
  readonly algorithm: ChecksumAlgorithm;
  readonly digest: string;
}

const ALGORITHMS = [...CHECKSUM_ALGORITHMS, ...SHA3_ALGORITHMS];
const pythonName = (algorithm: string) => algorithm.toLowerCase().replace('-', '_');

/** Reads `algorithm:digest` or `algorithm:URL`. `fetchText` gets the list that a URL names. */
export async function resolveChecksum(
  written: string,
  url: string,
  fetchText: (url: string) => Promise<string>,
): Promise<Checksum> {
  const [, name, source] = /^([^:]*):(.*)$/s.exec(written) ?? [];
  if (name === undefined || source === undefined) {
    throw new ModuleFailure('The checksum parameter has to be in format <algorithm>:<checksum>');
  }
  const algorithm = ALGORITHMS.find((known) => pythonName(known) === pythonName(name));
  if (!algorithm) {
    if (ONLY_IN_PYTHON.test(name)) throw new Unsupported(`fettle does not support the checksum algorithm ${name}`);
    throw new ModuleFailure(
      `Could not hash with algorithm '${name}'. Available: ${ALGORITHMS.map(pythonName).join(', ')}`,
    );
  }
  const file =
    url
      .trim()
      .replace(/[?#].*/s, '')
      .replace(/.*\//s, '') || 'index.html';
  const listed = /^(https?|ftp|file):\/\//.test(source) ? findDigest(await fetchText(source), file) : source;
  if (listed === undefined) throw new ModuleFailure(`Unable to find a checksum for file '${file}' in '${source}'`);
  const digest = listed.replace(/\W+/g, '').toLowerCase();
  if (!/^[\da-f]+$/.test(digest)) throw new ModuleFailure('The checksum format is invalid');
  return { algorithm, digest };
}

/** Understands the output of sha256sum and of its BSD cousins, and a list that is one digest alone. */
export function findDigest(list: string, file: string): string | undefined {
  const lines = linesOf(list).flatMap((line) => line.trim() || []);
  if (lines.length === 1 && /^\w+$/.test(lines[0] ?? '')) return lines[0];
  for (const line of lines) {
    const gnu = /^(?<digest>[\da-f]+)\s+\*?(?<name>.+)$/i.exec(line);
    const { digest, name = '' } = (gnu ?? /^[\w-]+ ?\((?<name>.+)\) ?= (?<digest>\w+)$/.exec(line))?.groups ?? {};
    if ([file, percentDecode(file)].includes(name.replace(/^\.?\//, ''))) return digest;
  }
  return undefined;
}
