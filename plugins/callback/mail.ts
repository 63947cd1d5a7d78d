import { hostname } from 'node:os';
import { basename } from 'node:path';
import { defineCallback, type Outcome } from 'fettle/plugin';
import { createTransport } from 'nodemailer';
import { shownFields, toJson } from './shared/format.ts';
import { field } from './shared/outcome.ts';
import { pathOf } from './shared/recorder.ts';

const LONGEST_SUBJECT = 150;

/** nodemailer refuses a bare name, such as the default `root`. At the relay, localhost means its own users. */
const withDomain = (address: string, domain: string) => (address.includes('@') ? address : `${address}@${domain}`);

function compose(outcome: Outcome, playbook: string): { subject: string; text: string } {
  const { host, task, status, result } = outcome;
  const cause = ['msg', 'stderr', 'stdout'].map((key) => field(outcome, key).trim()).find(Boolean) ?? task.name;
  const subject = `${status === 'unreachable' ? 'Unreachable' : 'Failed'}: ${cause.split('\n', 1)[0]}`;
  const facts = { Playbook: playbook, Task: task.name, Source: pathOf(task), Module: task.action, Host: host };
  const heading = Object.entries(facts).map(([label, value]) => `${label}: ${value}\n`);
  return {
    subject: subject.slice(0, LONGEST_SUBJECT),
    text: `${heading.join('')}\n${toJson(shownFields(result, 0), 4)}\n`,
  };
}

export default defineCallback({
  doc: 'Sends an email for each failure that is not ignored, and for each unreachable host.',
  start({ settings }) {
    const { mailSender: from, mailTo, mailCc, mailBcc, mailMessageIdDomain = hostname() } = settings;
    if (!from) throw new Error('set "sender" under [callback_mail]');
    // As with Ansible, this is plain SMTP to a relay that trusts the controller.
    const transport = createTransport({ host: settings.mailSmtpHost, port: settings.mailSmtpPort, ignoreTLS: true });
    const [to, cc, bcc] = [mailTo, mailCc, mailBcc].map((names) => names.map((name) => withDomain(name, 'localhost')));
    const addresses = { from: withDomain(from, hostname()), to, cc, bcc };
    let playbook = '';
    return {
      'playbook-start'({ path }) {
        playbook = basename(path);
      },
      result(outcome) {
        if (outcome.ignored || (outcome.status !== 'failed' && outcome.status !== 'unreachable')) return undefined;
        const messageId = `<${crypto.randomUUID()}@${mailMessageIdDomain}>`;
        return transport.sendMail({ ...addresses, messageId, ...compose(outcome, playbook) });
      },
    };
  },
});
