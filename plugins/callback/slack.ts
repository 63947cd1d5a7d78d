import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type HostStats, proxyFor, type RunStats, sendRequest, trustedAuthorities } from 'fettle/internal';
import { type CallbackContext, defineCallback } from 'fettle/plugin';

/** Slack cuts a longer attachment, so a large fleet is shown by its worst hosts. */
const MOST_ROWS = 50;
const TOO_MANY_REQUESTS = 429;
const COLUMNS = ['ok', 'changed', 'unreachable', 'failed', 'rescued', 'ignored'] as const;

/** Else a name could ping the channel or hide a link. */
const plain = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const isBad = ({ failed, unreachable }: HostStats) => failed + unreachable > 0;

function table(hosts: RunStats['hosts']): string {
  const rows = [...hosts].sort(([, a], [, b]) => Number(isBad(b)) - Number(isBad(a))).slice(0, MOST_ROWS);
  const width = Math.max(4, ...rows.map(([host]) => host.length));
  const line = (name: string, cell: (column: keyof HostStats) => string | number) =>
    [name.padEnd(width), ...COLUMNS.map((column) => String(cell(column)).padStart(column.length))].join('  ');
  const lines = [line('host', String), ...rows.map(([host, counts]) => line(host, (column) => counts[column]))];
  if (hosts.size > rows.length) lines.push(`and ${hosts.size - rows.length} more`);
  return `\`\`\`\n${plain(lines.join('\n'))}\n\`\`\``;
}

/** Slack takes about one message a second, and says how long to wait. `callback_timeout` bounds the waiting. */
async function post(url: URL, text: string, color: string, context: CallbackContext): Promise<void> {
  for (;;) {
    const { statusCode = 0, statusMessage, headers } = (await request(url, text, color, context)).resume();
    if (statusCode < 300) return;
    if (statusCode !== TOO_MANY_REQUESTS) throw new Error(`the webhook answered ${statusCode} ${statusMessage}`);
    await setTimeout(1000 * (Number(headers['retry-after']) || 1), undefined, { signal: context.signal });
  }
}

function request(url: URL, text: string, color: string, { settings, signal }: CallbackContext) {
  const attachment = { fallback: text, fields: [{ value: text }], color, mrkdwn_in: ['text', 'fallback', 'fields'] };
  return sendRequest(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({
      channel: settings.slackChannel,
      username: settings.slackUsername,
      attachments: [attachment],
    }),
    rejectUnauthorized: settings.slackValidateCerts,
    ca: trustedAuthorities(settings.config.env),
    proxy: proxyFor(url, settings.config.env),
    agent: false,
    signal,
  });
}

export default defineCallback({
  doc: 'Posts the start of each playbook and play, and the recap, to a Slack webhook.',
  start(context) {
    const { slackWebhookUrl = '' } = context.settings;
    // The address is a credential, so no message quotes it.
    if (!URL.canParse(slackWebhookUrl)) {
      throw new Error('set SLACK_WEBHOOK_URL, or "webhook_url" under [callback_slack], to a URL');
    }
    const run = crypto.randomUUID().slice(0, 6);
    const send = (title: string, body: string, color: string) =>
      post(new URL(slackWebhookUrl), `*${title}* (_${run}_)\n\n${body}`, color, context);
    let lastPlay: string | undefined;
    return {
      'playbook-start': ({ path, checkMode }) =>
        send('Playbook initiated', `>>> *${plain(basename(path))}*${checkMode ? ' (check mode)' : ''}`, 'warning'),
      'play-start'({ play }) {
        if (play.id === lastPlay) return undefined; // another batch of it
        lastPlay = play.id;
        return send('Starting play', `*${plain(play.name)}*`, 'warning');
      },
      stats({ stats }) {
        const failed = [...stats.hosts.values()].some(isBad);
        return send(
          'Playbook Complete',
          `*${failed ? 'Failed' : 'Success'}!*\n${table(stats.hosts)}`,
          failed ? 'danger' : 'good',
        );
      },
    };
  },
});
