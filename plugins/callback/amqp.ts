import { once } from 'node:events';
import { connect } from 'amqplib';
import { describePlace, type Plain, type Span, trustedAuthorities } from 'fettle/internal';
import { defineCallback, dumpJson, fromPlain, type RunEvent } from 'fettle/plugin';

/** A span becomes "path:line:column": the text of its file stays on the controller. */
function placed<Part extends { readonly span?: Span }>({ span, ...rest }: Part) {
  return { ...rest, path: span && describePlace(span) };
}

function toMessage(event: RunEvent, run: string): Buffer {
  const parts: Record<string, unknown> = { ...event, run, time: new Date().toISOString() };
  if ('play' in event) parts.play = placed(event.play);
  if ('task' in event) parts.task = placed(event.task);
  const problem = 'diagnostic' in event ? event.diagnostic : 'error' in event ? event.error : undefined;
  if (problem) {
    parts['diagnostic' in event ? 'diagnostic' : 'error'] = {
      ...placed(problem),
      related: problem.related?.map(placed),
    };
  }
  if ('stats' in event) {
    const hosts = new Map(Array.from(event.stats.hosts, ([host, counts]) => [host, fromPlain(counts)]));
    parts.stats = { hosts, custom: event.stats.custom };
  }
  return Buffer.from(dumpJson(fromPlain(parts as Plain), { lenient: true }));
}

export default defineCallback({
  doc: 'Publishes each event as JSON to a topic exchange of an AMQP broker such as RabbitMQ, as it happens.',
  async start({ settings, signal }) {
    const { amqpUrl, amqpExchange, amqpRoutingKey } = settings;
    if (!amqpUrl) throw new Error('set AMQP_URL, or "url" under [callback_amqp]');
    const socketOptions = { noDelay: true, signal, ca: trustedAuthorities(settings.config.env) };
    const connection = await connect(amqpUrl, socketOptions);
    let lost: Error | undefined;
    const onError = (error: Error) => {
      lost ??= error;
    };
    const channel = (await connection.on('error', onError).createConfirmChannel()).on('error', onError);
    await channel.assertExchange(amqpExchange, 'topic', { durable: true }).catch(async (error) => {
      await connection.close();
      throw error;
    });
    const run = crypto.randomUUID();
    const options = { contentType: 'application/json', persistent: true, correlationId: run };

    return {
      other(event) {
        if (lost || (event.type === 'log' && event.verbosity > settings.verbosity)) return undefined;
        const hasRoom = channel.publish(
          amqpExchange,
          `${amqpRoutingKey}.${event.type}`,
          toMessage(event, run),
          options,
        );
        return hasRoom ? undefined : once(channel, 'drain', { signal });
      },
      async close() {
        if (lost) throw new Error(`some events were not published: ${lost.message}`);
        await channel.waitForConfirms();
        await connection.close();
      },
    };
  },
});
