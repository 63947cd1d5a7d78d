import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { listen } from '../support/ports.ts';

/** Answers with each status in turn, and then always with the last. */
export async function webhook(...statuses) {
  const posts = [];
  const server = createHttpServer(async (request, response) => {
    posts.push(JSON.parse(await text(request)));
    response.writeHead(statuses[posts.length - 1] ?? statuses.at(-1) ?? 200, { 'retry-after': 0 }).end();
  });
  return { url: `http://127.0.0.1:${await listen(server)}/services/hook-token`, posts };
}

/** Accepts connections and never answers. */
export const silentPort = () => listen(createServer());

export async function smtpServer() {
  const mails = [];
  const server = createServer((socket) => {
    const mail = { recipients: [], data: '' };
    let inData = false;
    socket.write('220 ready\r\n');
    createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY }).on('line', (line) => {
      if (inData && line !== '.') {
        mail.data += `${line}\n`;
        return;
      }
      if (inData) mails.push({ ...mail, data: mail.data.replaceAll('=\n', '') });
      if (line.startsWith('RCPT TO:')) mail.recipients.push(line.slice(9, -1));
      inData = line === 'DATA';
      socket.write(inData ? '354 go on\r\n' : '250 ok\r\n');
    });
  });
  return { port: await listen(server), mails };
}
