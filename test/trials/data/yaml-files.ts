// Loads every YAML and JSON file below a folder with both programs: jiti test/trials/data/yaml-files.ts ANSIBLE_BIN FOLDER
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from './compare.ts';

const [bin, folder] = process.argv.slice(2);
const files = readdirSync(folder, { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile() && /\.(ya?ml|json)$/.test(entry.name))
  .map((entry) => join(entry.parentPath, entry.name))
  .map((path) => ({ path, bytes: readFileSync(path) }))
  .filter(({ bytes }) => isUtf8(bytes));

const questions = files.map(({ bytes }) => ['yaml', bytes.toString()]);
for (const { index, expected, actual } of await compare('files', questions, bin)) {
  const at = [...expected].findIndex((character, place) => character !== actual?.[place]);
  const near = (text) => text?.slice(Math.max(0, at - 60), at + 60);
  console.log(`${files[index].path}\n  Ansible: ${near(expected)}\n  fettle:  ${near(actual)}`);
}
