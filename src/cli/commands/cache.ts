import { Argument, Command } from 'commander';
import { cacheUsage, clearCache } from '../../index.ts';
import { example } from '../options.ts';
import { print } from '../output.ts';
import { byteSize, counted } from '../render/style.ts';

export const command = new Command('cache')
  .description('show or clear the columnar copies of text tables')
  .addArgument(new Argument('[action]', 'what to do').choices(['status', 'clear']).default('status'));
example(command, 'riffle cache', 'riffle cache clear');

command.action(async (action: 'status' | 'clear') => {
  const { folder, files, bytes } = await cacheUsage();
  if (action === 'clear') await clearCache();
  await print(`${action === 'clear' ? 'Removed ' : ''}${counted(files, 'file')}, ${byteSize(bytes)}, in ${folder}\n`);
});
