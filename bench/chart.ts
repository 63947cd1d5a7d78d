// Draws the chart in docs/performance.md: jiti bench/chart.ts RESULTS.json... > docs/images/performance.svg
import { readFileSync } from 'node:fs';

const COLOURS = { fettle: '#1a7f5a', Mitogen: '#d9a441', 'ansible-core': '#9aa0a6' };
const [WIDTH, LEFT, BAR, ROW] = [760, 20, 15, 78];
const CHARTED = [/^Project /, /^Typical play, [12]/, /^Ad-hoc ping/, /^Controller-only play, 200 /];

const compared = process.argv
  .slice(2)
  .flatMap((file) => JSON.parse(readFileSync(file, 'utf8')).rows)
  .filter(({ others }) => others['ansible-core']);
const rows = CHARTED.flatMap((pattern) => compared.filter(({ work }) => pattern.test(work)));

/** Each row is drawn to its own scale: the longest bar is Ansible's. */
function draw({ work, seconds, others }, index) {
  const top = 24 + index * ROW;
  const times = { ...others, fettle: seconds };
  const bars = Object.entries(COLOURS)
    .filter(([tool]) => times[tool])
    .map(([tool, colour], place) => {
      const [y, length] = [
        top + 7 + place * (BAR + 2),
        Math.max(2, (times[tool] / others['ansible-core']) * (WIDTH - 190)),
      ];
      const label = `<text x="${(LEFT + length + 6).toFixed(1)}" y="${y + 12}">${tool} ${times[tool].toPrecision(3)} s</text>`;
      return `<rect x="${LEFT}" y="${y}" width="${length.toFixed(1)}" height="${BAR}" fill="${colour}"/>${label}`;
    });
  return [`<text x="${LEFT}" y="${top}" font-weight="bold">${work}</text>`, ...bars].join('\n');
}

const height = 12 + rows.length * ROW;
console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#202124">
<title>Wall time of fettle, Mitogen and ansible-core</title>
<rect width="${WIDTH}" height="${height}" fill="white"/>
${rows.map(draw).join('\n')}
</svg>`);
