import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../src/core/paths.ts';
import { BIN } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';

const PAGES = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

const textOf = (page) => readFileSync(packagePath(page), 'utf8');
const blocksOf = (page, language) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);

/** Runs code in a stand-in for the project's root, so that what an example writes is thrown away. */
async function runExample(file, args) {
  const cwd = folderWith();
  cpSync(packagePath('demo'), join(cwd, 'demo'), { recursive: true });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath(), join(cwd, 'node_modules', 'riffleql'));
  // An empty cache folder has no services, as on a machine with only Node.
  const env = { RIFFLE_CACHE_DIR: join(cwd, '.cache'), NODE: process.execPath, BIN };
  const { exitCode, all } = await execa(file, args, { cwd, env, all: true, reject: false });
  expect(exitCode, all).toBe(0);
}

describe.each(PAGES)('%s', (page) => {
  const commands = blocksOf(page, 'sh').filter((code) => code.includes('npx riffle'));
  test.each(commands)('%s', (code) => runExample('sh', ['-ec', code.replaceAll('npx riffle', '"$NODE" "$BIN"')]));

  const programs = blocksOf(page, 'js').filter((code) => page === 'docs/library.md' && code.includes('riffleql'));
  test.each(programs)('program %#', (code) => runExample(process.execPath, ['--input-type=module', '--eval', code]));

  test('links lead to files and headings that exist', () => {
    const links = [
      ...textOf(page)
        .replace(/```.*?```|`.*?`/gs, '')
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(packagePath(target))) return true;
      const slugs =
        anchor &&
        [...textOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
          title
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
        );
      return anchor && !slugs.includes(anchor);
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});
