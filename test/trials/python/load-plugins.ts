// Has fettle load every plugin of the `ansible` distribution that the reference loads, and names those that it cannot.
// npx jiti test/trials/python/load-plugins.ts ANSIBLE_BIN [KIND...]
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { openProject } from '../../../dist/index.js';

/** A loaded plugin keeps a process, so a project is closed after this many. */
const AT_ONCE = 200;

const [bin, ...kinds] = process.argv.slice(2);
const python = (...args) =>
  execFileSync(join(bin, 'python3'), args, { encoding: 'utf8', maxBuffer: 1 << 26, stdio: ['ignore', 'pipe', 'pipe'] })
    .trim()
    .split('\n')
    .at(-1);
const packages = dirname(python('-c', 'import ansible; print(ansible.__path__[0])'));
const plugins = JSON.parse(python(join(import.meta.dirname, 'loadable.py'), join(packages, 'ansible_collections')))
  .filter(([kind]) => kinds.length === 0 || kinds.includes(kind))
  .sort();

const counts = {};
let loaded = 0;
for (let start = 0; start < plugins.length; start += AT_ONCE) {
  const project = await openProject({ settings: { ansibleCore: packages } });
  const load = async ([kind, name]) => {
    counts[kind] ??= { reference: 0, fettle: 0 };
    counts[kind].reference++;
    try {
      // A built-in module does the work of its action too.
      const isModule = kind === 'action' && !project.plugins.has(kind, name) && !project.plugins.fileOf('module', name);
      await project.plugins.require(isModule ? 'module' : kind, name);
      counts[kind].fettle++;
      loaded++;
    } catch (error) {
      console.log(`${kind} ${name}: ${error.message}`);
    }
  };
  await Promise.all(plugins.slice(start, start + AT_ONCE).map(load));
  project.close();
}
console.table(counts);
console.log(`fettle loads ${loaded} of ${plugins.length}`);
process.exitCode = loaded >= 0.98 * plugins.length ? 0 : 1;
