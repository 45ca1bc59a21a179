import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { DEMO } from '../../src/index.ts';
import { ENDLESS, MARKUP, useService } from '../server/service.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();
const TOTALS = 'SELECT city, sum(amount) AS total FROM sales GROUP BY city';

const editorOf = (page: Page) => page.getByRole('textbox', { name: 'SQL query' });
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const linkTo = (sql: string, engines = 'duckdb') => `/#query?${new URLSearchParams({ sql, engines })}`;
const cellsOf = (page: Page) => region(page, 'Result rows').locator('td .value').allTextContents();

async function run(page: Page) {
  await editorOf(page).press('Control+Enter');
  await region(page, 'Verdict').waitFor();
}

describe('the workbench', () => {
  const service = useService({
    settings: { reducers: 2 },
    sources: { rank: { calls: { paths: [DEMO.usage] } }, duplicates: { clicks: { paths: [DEMO.events] } } },
  });

  test('runs a query on two engines, opens a stage, and follows a key to the result', async () => {
    const page = await open(service.url + linkTo(TOTALS, 'duckdb,pipes'));
    await run(page);
    expect(await region(page, 'Verdict').innerText()).toContain('DuckDB and Pipes gave the same 3 rows');

    await page.getByRole('button', { name: /^Map input 6 rows/ }).click();
    expect(await region(page, 'Map input records').innerText()).toContain('Lima,5');

    await page
      .getByRole('group', { name: 'Keys to follow in job 1' })
      .getByRole('button', { name: 'Lima' })
      .press('Enter');
    const steps = await region(page, 'The way of the key').getByRole('listitem').allInnerTexts();
    expect(steps.map((step) => step.replace(/\s+/g, ' '))).toEqual([
      'Input line sales Lima,5 sales Lima,4',
      expect.stringMatching(/^Map output city Lima .*9$/),
      expect.stringMatching(/^Shuffle It went to reducer [01]/),
      expect.stringMatching(/^Reduce input city Lima .*9$/),
      expect.stringMatching(/^Reduce output city Lima \w+ 9$/),
      expect.stringMatching(/^Result row \d city Lima total 9$/),
    ]);
    await page.keyboard.press('Escape');
    await region(page, 'The way of the key').waitFor({ state: 'detached' });
  });

  test('cancels a run, and runs the next', async () => {
    const page = await open(service.url + linkTo(ENDLESS));
    await page.getByRole('button', { name: /^Run/ }).click();
    await page.getByRole('heading', { name: 'Running' }).waitFor();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('heading', { name: 'The run was cancelled' }).waitFor();
    await editorOf(page).press('ControlOrMeta+a');
    await page.keyboard.press('Backspace');
    await page.keyboard.insertText('SELECT 6 * 7');
    await run(page);
    expect(await cellsOf(page)).toEqual(['42']);
  });

  test('underlines an error in place, and explains it when run', async () => {
    const page = await open(service.url + linkTo("SELECT '🙂', amuont FROM sales"));
    expect(await page.locator('.cm-lintRange-error').innerText()).toBe('amuont');
    await editorOf(page).press('Control+Enter');
    expect(await page.getByRole('alert').innerText()).toContain('Did you mean "amount"?');
  });

  test('completes names, takes parameters, and restores the query from its link and from history', async () => {
    const page = await open(service.url + linkTo(''));
    await editorOf(page).pressSequentially('SELECT city FROM sales WHERE amo');
    await page.getByRole('option', { name: /^amount/ }).click();
    await page.keyboard.type(' = :wanted');
    await page.getByLabel(':wanted').fill('5');
    await run(page);
    expect(await cellsOf(page)).toEqual(['Lima']);

    const other = await open(page.url());
    expect(await editorOf(other).innerText()).toBe('SELECT city FROM sales WHERE amount = :wanted');
    expect(await other.getByLabel(':wanted').inputValue()).toBe('5');

    await page.goto(service.url);
    await page.getByRole('tab', { name: 'Tables' }).press('ArrowLeft');
    await page.getByRole('button', { name: /1 row.*:wanted/ }).click();
    expect(await editorOf(page).innerText()).toContain(':wanted');
  });

  test('keeps cells as text, in the grid, a preview and a download', async () => {
    const page = await open(service.url + linkTo('SELECT note FROM notes ORDER BY id'));
    await run(page);
    expect(await cellsOf(page)).toEqual(['=1+1', MARKUP]);
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Download CSV').click()]);
    expect(await readFile(await download.path(), 'utf8')).toContain("\n'=1+1\n");
    await page.getByLabel('Preview notes').click();
    await page.getByRole('dialog').getByText(MARKUP).waitFor();
    expect(await page.locator('img[onerror]').count()).toBe(0);
  });

  test('pages past the rows that came with the report', async () => {
    const page = await open(service.url + linkTo('SELECT n * 2 FROM numbers ORDER BY 1'));
    await run(page);
    for (let i = 0; i < 10; i++) await page.getByLabel('Next page').click();
    await page.getByRole('rowheader', { name: '1,100' }).waitFor();
    expect((await cellsOf(page))[0]).toBe('2002');
  });

  test('charts the ranking, and duplicates by day', async () => {
    const page = await open(`${service.url}/#ranking`);
    await page.getByRole('button', { name: /^Run/ }).click();
    expect(await region(page, 'Ranking chart').getByRole('cell').first().innerText()).toMatch(/^1\/\d+$/);

    const latest = page.waitForResponse(/latest$/);
    await page.getByRole('link', { name: 'Duplicates' }).click();
    await (await latest).finished();
    await expect.poll(() => page.getByLabel('Through').inputValue()).toBe('2024-03-14');
    await page.getByRole('button', { name: /^Run/ }).click();
    const chart = page.getByRole('slider', { name: 'Day' });
    await chart.press('End');
    await chart.press('ArrowLeft');
    const { body } = await service.post('/duplicates', { source: 'clicks', date: '2024-03-13', engines: ['duckdb'] });
    const total = body.result.rows.reduce((sum, [, count]) => sum + count, 0);
    expect(await chart.getAttribute('aria-valuetext')).toBe(`2024-03-13: ${total.toLocaleString('en')} duplicates`);
  });

  test('fits a phone', async () => {
    const page = await open(service.url + linkTo(TOTALS, 'pipes'));
    await page.setViewportSize({ width: 375, height: 700 });
    await run(page);
    await page.getByRole('button', { name: /^Reduce input/ }).click();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  });
});

describe('with a token', () => {
  const token = 'a-token-for-these-tests';
  const service = useService({ token });

  test('the page asks for it, then runs and downloads', async () => {
    const page = await open(service.url + linkTo('SELECT 1 AS one'));
    const enter = async (text: string) => {
      await page.getByLabel('Token').fill(text);
      await page.keyboard.press('Enter');
    };
    await enter('wrong');
    await page.getByText('That is not the token.').waitFor();
    await enter(token);
    await run(page);
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Download TSV').click()]);
    expect(await readFile(await download.path(), 'utf8')).toBe('\ufeffone\n1\n');
    expect(page.url() + download.url()).not.toContain(token);
  });
});
