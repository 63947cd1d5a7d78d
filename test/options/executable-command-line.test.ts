import { expect, test } from 'vitest';
import { commandLineOf } from '../../src/executable/command-line.ts';

test.each([
  ['/opt/fettle-linux-x64 playbook site.yml', 'fettle-playbook site.yml'],
  ['bin/ansible-vault view file', 'ansible-vault view file'],
  ['ansible vault --list-hosts', 'ansible vault --list-hosts'],
  ['fettle vault -bJm ping', 'fettle vault -bJm ping'],
  ['fettle pull -oU repo -m git', 'fettle-pull -oU repo -m git'],
  ['fettle --complete fettle vault', 'fettle --complete fettle vault'],
  ['fettle --complete /bin/fettle vault ed', 'fettle --complete fettle-vault ed'],
])('the single executable reads "%s" as "%s"', (typed, meant) => {
  const [path, ...args] = typed.split(' ');
  expect(commandLineOf(path, args).join(' ')).toBe(meant);
});
