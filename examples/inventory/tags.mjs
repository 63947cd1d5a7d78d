#!/usr/bin/env node
// An inventory script. It asks the service at MACHINES_URL for [{ name, address, tags: { role: 'web' } }, ...],
// groups the hosts by their tags (role_web), and remembers the answer for five minutes.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

const FRESH_MS = 5 * 60 * 1000;
const url = process.env.MACHINES_URL;
if (!url) throw new Error('set MACHINES_URL to the address of the service');
const cache = join(homedir(), '.cache/machines', createHash('sha256').update(url).digest('hex'));

async function machines() {
  const age = Date.now() - (statSync(cache, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (age < FRESH_MS) return JSON.parse(readFileSync(cache, 'utf8'));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const list = await response.json();
  mkdirSync(dirname(cache), { recursive: true });
  writeFileSync(`${cache}.${process.pid}`, JSON.stringify(list));
  renameSync(`${cache}.${process.pid}`, cache);
  return list;
}

// With _meta, fettle need not run the script again for each host.
const inventory = { all: { hosts: [] }, _meta: { hostvars: {} } };
for (const { name, address, tags } of await machines()) {
  inventory.all.hosts.push(name);
  inventory._meta.hostvars[name] = { ansible_host: address };
  for (const tag of Object.entries(tags)) {
    const group = tag.join('_').replace(/\W/g, '_');
    inventory[group] ??= { hosts: [] };
    inventory[group].hosts.push(name);
  }
}
console.log(JSON.stringify(inventory));
