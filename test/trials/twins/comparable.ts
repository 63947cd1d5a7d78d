import { readFileSync } from 'node:fs';

/** What differs between any two runs, and the wording that fettle does not promise to share. */
const NOISE = [
  [/^stderr: .*\n/gm, ''],
  [/^\[(ERROR|WARNING)\]:[\s\S]*?(?=^(fatal|failed|ok|changed): )/gm, ''],
  [/ \*{3,}$/gm, ''],
  [/^((fatal|failed): .*?) => \{.*$/gm, '$1'],
  // Temporary files.
  [/^(Preparing to unpack) .*/gm, '$1'],
  [/^\+\+\+ after: (\$HOME\/\.ansible\/tmp\/.*|.*\.j2|.*\/robots.txt)$/gm, '+++ after: a file made on the controller'],
  // A label that is a whole result, found file or mount has inodes, times or sizes in it, and its keys in the module's own order.
  [/ => \(item=.*'(changed|inode|size_available)': .*/g, ' => (a result)'],
  // A backup of the accounts depends on how often usermod ran.
  [/^\/etc\/(passwd|g?shadow|group)-:.*/gm, ''],
  // Ansible's modules write to syslog.
  [/^> \/var\/log\/user\.log .*/gm, ''],
  // Files that hold keys, times or process ids.
  [/^([<>] )?\/root\/\.ansible_async\b.*/gm, ''],
  [/^\/(etc\/ssl\/\w+\/ssl-cert-snakeoil\.\w+|etc\/bind\/rndc\.key):.*/gm, ''],
  [/^.*# (\(\S+ installed on|Updated by Ansible) .*/gm, ''],
  [/\n{2,}/g, '\n'],
];

/** A twin's log without its noise. */
export function comparable(path) {
  return NOISE.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), readFileSync(path, 'utf8'));
}
