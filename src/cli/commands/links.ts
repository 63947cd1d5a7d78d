import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import type { Io } from '../frame/io.ts';
import { type Program, toggle } from '../frame/program.ts';
import { createLinks, type Link, removeLinks } from '../links/links.ts';

const FLAGS = { remove: toggle('--remove', "remove fettle's links from the folder") };

export default function define(program: Program, io: Io): void {
  program
    .description("Create links that make Ansible's commands run fettle. Nothing else is ever replaced or removed.")
    .argument('[folder]', 'where the links are (default: ~/.local/fettle-bin)')
    .examples({
      'Use fettle for ansible, ansible-playbook and the rest': program.name(),
      'Go back to Ansible': `${program.name()} --remove`,
    })
    .run(FLAGS, async ({ remove }, [given]) => {
      const folder = resolve(given || join(homedir(), '.local/fettle-bin'));
      (remove ? takeAway : provide)(folder, io);
    });
}

function linksIn(folder: string): Link[] {
  const program = realpathSync(process.argv[1] ?? '');
  const isSingleFile = program === process.execPath;
  return Object.keys(manifest.bin)
    .filter((command) => command !== 'fettle-links')
    .map((command) => ({
      path: join(folder, command.replace('fettle', 'ansible')),
      target: isSingleFile ? program : join(dirname(program), `${command}.js`),
    }));
}

function provide(folder: string, { display, report }: Io): void {
  const links = linksIn(folder);
  createLinks(links);
  for (const { path, target } of links) display.print(`${path} -> ${target}`);

  const first = process.env.PATH?.split(delimiter).find((each) => existsSync(join(each, 'ansible-playbook')));
  if (first !== undefined && realpathSync(first) === realpathSync(folder)) return;
  report({
    severity: 'warning',
    code: 'links-not-on-path',
    summary: first ? `${first} comes first on your PATH, so the links are not used` : `${folder} is not on your PATH`,
    hint: `put it first: export PATH='${folder.replaceAll("'", `'\\''`)}':"$PATH"`,
  });
}

function takeAway(folder: string, { display }: Io): void {
  const { removed, kept } = removeLinks(linksIn(folder));
  for (const path of removed) display.print(`removed ${path}`);
  for (const path of kept) display.print(`kept ${path}, which is not a link to fettle`);
  if (removed.length === 0) display.print(`${folder} has no links to fettle`);
}
