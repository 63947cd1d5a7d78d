// Has Ruff lint all the project's Python and check its layout, by ruff.toml. With --write it mends the layout.
// On npm, Ruff's makers publish only this WebAssembly build, which has no command line.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { PositionEncoding, Workspace } from '@astral-sh/ruff-wasm-nodejs';
import { parse } from 'smol-toml';

const ruff = new Workspace(parse(readFileSync('ruff.toml', 'utf8')), PositionEncoding.Utf32);

function findingsIn(path) {
  const written = readFileSync(path, 'utf8');
  const findings = ruff
    .check(written)
    .map(({ start_location: { row, column }, code, message }) => `${path}:${row}:${column}: ${code} ${message}`);
  // Ruff cannot format what it cannot parse.
  if (findings.some((finding) => finding.includes(' invalid-syntax '))) return findings;
  const formatted = ruff.format(written);
  if (formatted === written) return findings;
  if (!process.argv.includes('--write')) return [...findings, `${path}: is not formatted. Run \`npm run format\`.`];
  writeFileSync(path, formatted);
  return findingsIn(path);
}

const listing = execFileSync('git', ['ls-files', '-coz', '--exclude-standard', '*.py'], { encoding: 'utf8' });
const paths = listing.split('\0').filter(existsSync);
const findings = paths.flatMap(findingsIn);
console.log([...findings, `Ruff checked ${paths.length} files and found ${findings.length} problems.`].join('\n'));
if (findings.length > 0) process.exitCode = 1;
