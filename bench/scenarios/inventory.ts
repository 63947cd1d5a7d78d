import { assertSame } from '../harness.ts';

const RACK_SIZE = 100;
const REGIONS = 5;

const range = (length) => Array.from({ length }, (_, index) => index);
const address = (index) => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;

/** Hosts in racks, racks in regions, and variables at each level. */
function fleet(size) {
  const racks = range(size / RACK_SIZE);
  const hostsOf = (rack) => range(RACK_SIZE).map((slot) => rack * RACK_SIZE + slot);
  const hostLine = (index) => `node${index}.example.test ansible_host=${address(index)} slot=${index % RACK_SIZE}\n`;
  const racksOf = (region) => racks.filter((rack) => rack % REGIONS === region).map((rack) => `rack${rack}\n`);
  return {
    hosts: [
      ...racks.map(
        (rack) => `[rack${rack}]\n${hostsOf(rack).map(hostLine).join('')}[rack${rack}:vars]\nrack=${rack}\n`,
      ),
      ...range(REGIONS).map((region) => `[region${region}:children]\n${racksOf(region).join('')}`),
    ].join(''),
    'group_vars/all.yml': 'ntp: [time1.example.test, time2.example.test]\nfqdn: "{{ inventory_hostname }}"\n',
    ...Object.fromEntries(range(REGIONS).map((region) => [`group_vars/region${region}.yml`, `region: r${region}\n`])),
    ...Object.fromEntries(
      racks.map((rack) => [`host_vars/node${rack * RACK_SIZE}.example.test.yml`, 'leader: true\n']),
    ),
  };
}

export async function run(bench) {
  for (const size of [10_000, 100_000]) {
    const cwd = bench.folder(fleet(size));
    const list = (tool) => bench.time(tool, 'inventory', ['-i', 'hosts', '--list'], { cwd });
    const [own, reference] = [await list(bench.fettle), size === 10_000 && (await list(bench.reference))];
    if (reference) assertSame('The listing', own.output, reference.output);
    bench.report(`\`fettle-inventory --list\`, ${size.toLocaleString('en')} hosts`, own, { 'ansible-core': reference });
  }
}
