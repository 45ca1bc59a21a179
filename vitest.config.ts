import { defineConfig } from 'vitest/config';

const project = (name: string, include: string, seconds: number, exclude: string[] = []) => ({
  test: { name, include: [include], exclude, testTimeout: seconds * 1000, hookTimeout: seconds * 1000 },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project('unit', 'test/**/*.test.ts', 120, ['test/cluster/**', 'test/browser/**']),
      // These share real servers, and some restart them.
      { test: { ...project('cluster', 'test/cluster/**/*.test.ts', 600).test, fileParallelism: false } },
      project('browser', 'test/browser/**/*.test.ts', 120),
    ],
  },
});
