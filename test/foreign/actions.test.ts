import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { play } from './support.ts';

/** Gives its arguments, and the text of the file that `src` names. */
const ECHO = `import json
from ansible.module_utils.basic import _load_params
args = {name: value for name, value in _load_params().items() if not name.startswith("_ansible")}
print(json.dumps({"args": args, "text": open(args["src"]).read() if "src" in args else None}))`;

const withAction = (collection, name) => ({
  [`collections/ansible_collections/${collection}/plugins/modules/${name}.py`]: ECHO,
  [`collections/ansible_collections/${collection}/plugins/action/${name}.py`]: 'raise SystemExit(1)',
});

const FILES = {
  ...withAction('kubernetes/core', 'k8s'),
  ...withAction('ansible/posix', 'patch'),
  'files/given': 'from files/',
  'templates/two.j2': 'name: {{ inventory_hostname }}\n---\n---\nsum: {{ 1 + 1 }}\n',
  'templates/odd.j2': 'kept: "{{ [[ 3 ]] }}"\n',
};

describeWith({ packages: ['python3'] }, "the work of a collection's action plugin", () => {
  test('is done for the modules that fettle knows', async () => {
    const odd = { path: 'odd.j2', variable_start_string: '[[', variable_end_string: ']]' };
    const [rendered, found, both, patch] = await play(FILES, [
      { 'kubernetes.core.k8s': { template: ['two.j2', odd], state: 'present' } },
      { 'kubernetes.core.k8s': { src: 'given' } },
      { 'kubernetes.core.k8s': { src: 'given', template: 'two.j2' } },
      { 'ansible.posix.patch': { src: 'given' } },
    ]);
    expect(rendered.args).toEqual({ state: 'present', definition: [{ name: 'box' }, { sum: 2 }, { kept: '{{ 3 }}' }] });
    expect([found.text, patch.text, existsSync(patch.args.src)]).toEqual(['from files/', 'from files/', false]);
    expect(both.msg).toContain('mutually exclusive');
  });

  test('leaves no copy behind when the run is stopped', async () => {
    const note = join(scratch(), 'sent');
    const hang = `${ECHO}\nopen("${note}", "w").write(args["src"])\nimport time; time.sleep(60)`;
    const files = { ...FILES, 'collections/ansible_collections/ansible/posix/plugins/modules/patch.py': hang };
    const stop = new AbortController();
    const running = play(files, [{ 'ansible.posix.patch': { src: 'given' } }], { signal: stop.signal });
    await expect.poll(() => existsSync(note) && existsSync(readFileSync(note))).toBe(true);
    stop.abort();
    await running;
    expect(existsSync(readFileSync(note))).toBe(false);
  });

  test('is never skipped for any other', async () => {
    const [result] = await play(withAction('ansible/posix', 'novel'), [{ 'ansible.posix.novel': {}, when: '1 < 2' }]);
    expect(result.msg).toContain('cannot run the Python action plugin');
  });
});
