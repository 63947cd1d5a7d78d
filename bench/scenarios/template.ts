import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openProject } from '../../dist/index.js';
import { parseJson } from '../../dist/plugin.js';
import { assertSame } from '../harness.ts';

const SITES = 2000;
const RENDERS = 15;

const TEMPLATE = `{% macro directive(name, value) %}
    {{ name }} {{ 'on' if value is true else 'off' if value is false else value }};
{% endmacro %}
{% set totals = namespace(backends=0) %}
{% for site in sites if site.enabled %}
# {{ loop.index }} of {{ loop.length }}: {{ site.name | upper }}
upstream {{ site.name | replace('.', '_') }} {
{% for backend in site.backends | rejectattr('drained') | sort(attribute='weight') %}
    server {{ backend.address }}:{{ backend.port + 1000 }} weight={{ backend.weight }}{{ ' backup' if loop.last else '' }};
{% set totals.backends = totals.backends + 1 %}
{% endfor %}
}
server {
    listen {{ site.port | default(80) }}{{ ' ssl' if site.tls else '' }};
    server_name {{ ([site.name] + site.aliases) | join(' ') }};
    root {{ '/srv/%s/%s' % (site.name.split('.')[0], stage) }};
{% for name, value in site.options.items() %}
{{ directive(name, value) }}{% endfor %}
{% if site.tls and stage in ['production', 'staging'] %}
    ssl_certificate {{ certificates ~ '/' ~ site.name ~ '.pem' }};
{% endif %}
}
{% endfor %}
# {{ totals.backends }} backends`;

const site = (n) => ({
  name: `site${n}.example.test`,
  enabled: n % 10 !== 0,
  tls: n % 3 !== 0,
  ...(n % 2 && { port: 8000 + n }),
  aliases: [`www.site${n}.example.test`, `s${n}.example.test`],
  options: { gzip: n % 2 === 0, keepalive_timeout: 65, charset: 'utf-8', sendfile: true, expires: '1h' },
  backends: Array.from({ length: 8 }, (_, i) => ({
    address: `10.${n >> 8}.${n & 255}.${i}`,
    port: 8000 + i,
    weight: (n + i * 3) % 7,
    drained: i === 5,
  })),
});

const VARIABLES = JSON.stringify({
  stage: 'production',
  certificates: '/etc/ssl',
  sites: Array.from({ length: SITES }, (_, n) => site(n)),
});

/** Jinja2 on its own, which is much quicker than under Ansible. Compiling is left out on both sides. */
const JINJA2 = `
import jinja2, json, statistics, time
template = jinja2.Environment(trim_blocks=True).from_string(open('sites.j2').read())
variables = json.load(open('variables.json'))
times = []
for _ in range(${RENDERS}):
    started = time.perf_counter()
    text = template.render(variables).encode()
    times.append(time.perf_counter() - started)
print(json.dumps({'seconds': statistics.median(times), 'text': text.decode()}))
`;

async function renderInProcess() {
  const variables = parseJson(VARIABLES);
  const templar = (await openProject()).templar({ get: (name) => variables.get(name), names: () => variables.keys() });
  const file = { path: 'sites.j2', text: TEMPLATE };
  const runs = [];
  while (runs.length < RENDERS) {
    const started = performance.now();
    // Both sides make bytes of it, because that is when V8 joins the pieces of a string.
    const bytes = Buffer.from(await templar.settle(() => templar.renderFile(file)));
    runs.push({ seconds: (performance.now() - started) / 1000, bytes });
  }
  return runs.sort((a, b) => a.seconds - b.seconds)[RENDERS >> 1];
}

const PLAY = `
- hosts: localhost
  gather_facts: false
  tasks:
    - template: {src: sites.j2, dest: "./{{ out }}"}
`;

export async function run(bench) {
  const cwd = bench.folder({ 'sites.j2': TEMPLATE, 'variables.json': VARIABLES, 'site.yml': PLAY });
  const own = await renderInProcess();
  const python = bench.reference && join(dirname(bench.reference.program('')), 'python');
  const jinja2 = python && JSON.parse(execFileSync(python, ['-c', JINJA2], { cwd, maxBuffer: 1 << 28 }));
  if (jinja2) assertSame('The text', String(own.bytes), jinja2.text);
  bench.report(`A template of ${(own.bytes.length / 1e6).toFixed(1)} MB, rendering alone`, own, { Jinja2: jinja2 });

  const play = (tool, out) =>
    bench.time(tool, 'playbook', ['-e', '@variables.json', '-e', `out=${out}`, 'site.yml'], { cwd });
  const [whole, reference] = [await play(bench.fettle, 'own'), await play(bench.reference, 'reference')];
  if (reference) assertSame('The file', ...['own', 'reference'].map((out) => readFileSync(join(cwd, out), 'utf8')));
  bench.report('The same, as a play with one `template` task', whole, { 'ansible-core': reference });
}
