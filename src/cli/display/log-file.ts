import { openSync } from 'node:fs';
import { Writer } from './writer.ts';

/** `log_path`: what the screen shows, appended with a time, process and user in Ansible's layout. */
export class LogFile {
  readonly writer: Writer;

  constructor(
    path: string,
    private readonly user: string,
  ) {
    this.writer = new Writer(openSync(path, 'a'));
  }

  add(message: string, level: 'INFO' | 'WARNING' | 'ERROR'): void {
    const text = message.replace(/^\n+/, '').replace(/\n$/, '');
    this.writer.write(`${localTime()} p=${process.pid} u=${this.user} n=ansible ${level}| ${text}\n`);
  }
}

function localTime(): string {
  const now = new Date();
  const shifted = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return shifted.toISOString().replace('T', ' ').replace('.', ',').slice(0, -1);
}
