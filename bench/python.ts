import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { cachePath } from '../src/core/paths.ts';

export const PYTHON_PACKAGES = { polars: '2.2.0', 'tpchgen-cli': '4.0.0', pyspark: '4.2.0' } as const;

/** Installs a package from PyPI on first use, into an environment of its own. Returns that environment's `bin`. */
export async function pythonTool(name: keyof typeof PYTHON_PACKAGES): Promise<string> {
  const folder = cachePath('bench', 'tools', `${name}-${PYTHON_PACKAGES[name]}`);
  const [bin, installed] = [join(folder, 'bin'), join(folder, 'installed')];
  if (!existsSync(installed)) {
    console.error(`Installing ${name}`);
    await execa('python3', ['-m', 'venv', folder]);
    await execa(join(bin, 'pip'), ['install', '--quiet', `${name}==${PYTHON_PACKAGES[name]}`]);
    await writeFile(installed, '');
  }
  return bin;
}
