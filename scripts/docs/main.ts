// npm run docs -- [--ansible BIN]
// Writes docs/settings.md, docs/module-reference.md and docs/plugin-reference.md. With --ansible it first records, from
// that installation, the options to compare the modules with.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { REFERENCE_PAGE, renderReference } from './module-reference.ts';
import { loadModules, MODULE_NAMES, qualified, RECORDED } from './modules.ts';
import { loadPluginApi, PLUGIN_PAGE, renderPluginReference } from './plugin-reference.ts';
import { renderSettings, SETTINGS_PAGE } from './settings.ts';

/** Names, aliases, defaults and choices only: none of Ansible's prose. One option a line. */
function record(bin) {
  const options = { stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: 1 << 28 };
  const documents = JSON.parse(execFileSync(`${bin}/ansible-doc`, ['--json', ...MODULE_NAMES.map(qualified)], options));
  const lines = Object.entries(documents).flatMap(([module, { doc }]) => [
    { module },
    ...Object.entries(doc.options ?? {}).map(([option, { aliases, default: value, choices }]) => ({
      module,
      option,
      aliases: aliases?.length > 0 ? aliases : undefined,
      default: value ?? undefined,
      choices: choices && (Array.isArray(choices) ? choices : Object.keys(choices)),
    })),
  ]);
  writeFileSync(RECORDED, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

const { values: flags } = parseArgs({ options: { ansible: { type: 'string' } } });
if (flags.ansible) record(flags.ansible);
writeFileSync(REFERENCE_PAGE, renderReference(await loadModules()));
writeFileSync(SETTINGS_PAGE, renderSettings());
writeFileSync(PLUGIN_PAGE, renderPluginReference(loadPluginApi()));
