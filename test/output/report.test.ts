import { statSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { hostList, runTasks } from './support.ts';

const MARKUP = '</script><img src=x onerror="document.title=1"><!-- $& ';

describeWith({ packages: ['chromium'] }, '--report', () => {
  test('shows 1,000 hosts, opens failures and diffs on a click, and keeps text as text', async () => {
    const tasks = [
      { name: 'Configure', copy: { dest: 'motd', content: 'new\n' }, when: 'inventory_hostname == "web2"' },
      { name: MARKUP, fail: { msg: MARKUP }, when: 'inventory_hostname == "web500"' },
      { name: 'Finish', set_fact: { done: true } },
    ];
    const { rc, cwd } = await runTasks(tasks, { hosts: hostList(1000), args: ['-D', '--report', 'out/run.html'] });
    const file = join(cwd, 'out/run.html');
    expect([rc, statSync(file).mode & 0o777]).toEqual([2, 0o600]);

    const browser = await chromium.launch({ executablePath: '/usr/bin/chromium' });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const trouble = [];
    page.on('pageerror', (error) => trouble.push(error));
    page.on('request', (request) => request.url().endsWith('run.html') || trouble.push(request.url()));
    await page.goto(`file://${file}`);

    expect(await page.locator('#totals b').allTextContents()).toEqual(['1,000', '1', '1', '0']);
    expect(await page.locator('#timeline .bar').count()).toBe(3);
    await page.click('#failures summary');
    expect(await page.textContent('#failures pre')).toContain(MARKUP.trim());
    await page.click('#changes summary');
    expect(await page.locator('#changes .added').last().textContent()).toBe('+new\n');

    await page.fill('#filter', 'web500');
    await page.locator('#grid canvas').nth(1).click();
    expect(await page.textContent('#opened')).toContain('1 host failed web500');
    expect([await page.title(), await page.locator('img').count(), trouble]).toEqual(['site.yml · fettle', 0, []]);
  });
});
