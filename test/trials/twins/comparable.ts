import { readFileSync } from 'node:fs';

/** What differs between any two runs, and the wording that fettle does not promise to share. */
const NOISE = [
  [/^stderr: .*\n/gm, ''],
  [/^\[(ERROR|WARNING)\]:[\s\S]*?(?=^(fatal|failed|ok|changed): )/gm, ''],
  [/ \*{3,}$/gm, ''],
  [/^((fatal|failed): .*?) => \{.*$/gm, '$1'],
  [/^\+\+\+ after: .*\.j2$/gm, '+++ after: a template'],
  [/^\+\+\+ after: (\$HOME\/\.ansible\/tmp\/.*|.*\/robots.txt)$/gm, '+++ after: an assembled file'],
  // docs/compatibility.md: the diff of a new file lacks its owner. The survey has it.
  [/^([-+] {4}"(owner|group)": \d+,|@@ .* @@)$/gm, ''],
  [/^(--- before|\+\+\+ after): (\/dev\/null|.*\.list)$/gm, '$1: a list of sources'],
  [/^(>[df]\+{6}|tar: .*: Cannot stat).*/gm, ''],
  [/(This action|remote module) (\(\S+\) does not support check mode)\.?/g, '$2'],
  // Files that hold keys, times or process ids.
  [/^([<>] )?\/root\/\.ansible_async\b.*/gm, ''],
  [/^\/(etc\/ssl\/\w+\/ssl-cert-snakeoil\.\w+|etc\/bind\/rndc\.key):.*/gm, ''],
  [/^.*# (\(\S+ installed on|Updated by Ansible) .*/gm, ''],
  // usermod's backups depend on how often it ran.
  [/^\/etc\/(passwd|g?shadow|group)-:.*/gm, ''],
  // Ansible installs a .deb file with dpkg, and fettle with apt-get.
  [/^(TASK .*APT - Install .*\n)(?:(?!ok:|changed:|skipping:|fatal:).*\n)*/gm, '$1'],
  [/^> \/var\/log\/(apt\/|dpkg).*/gm, ''],
  [/\n{2,}/g, '\n'],
];

/** A twin's log without its noise. */
export function comparable(path) {
  return NOISE.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), readFileSync(path, 'utf8'));
}
