import { readFileSync } from 'node:fs';

/** What differs between any two runs, and the wording that fettle does not promise to share. */
const NOISE = [
  [/^stderr: .*\n/gm, ''],
  [/^\[(ERROR|WARNING)\]:[\s\S]*?(?=^(fatal|failed|ok|changed): )/gm, ''],
  [/ \*{3,}$/gm, ''],
  [/^((fatal|failed): .*?) => \{.*$/gm, '$1'],
  [/^\+\+\+ after: \$HOME\/\.ansible\/tmp\/.*\//gm, '+++ after: '],
  [/\n{2,}/g, '\n'],
];

/** A twin's log without its noise. */
export function comparable(path) {
  return NOISE.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), readFileSync(path, 'utf8'));
}
