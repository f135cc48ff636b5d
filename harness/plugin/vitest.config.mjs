// The configuration that vitest.py copies into a scratch folder, beside the job.json that it reads.
// The target's own is not used, since SvelteKit's plugin writes into the workspace.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

const { workspace, files, version } = JSON.parse(readFileSync('job.json', 'utf8'));
const describe = (errors) => errors.map((error) => error.stack ?? error.message ?? String(error)).join('\n\n');
const plain = (error) => `${error.name}: ${error.message}\n${error.diff ?? ''}\n${place(error)}`;
const place = (error) => error.stack?.split('\n').find((line) => /^\s+at .*\.test\.ts:/.test(line)) ?? '';

function verdict({ result, fails, mode }, around) {
	const errors = result?.errors ?? [];
	if (around.length) return { broken: describe(around) };
	if (fails || result?.retryCount) return { broken: 'A case may not use `fails` or `retry`. Mark a known bug.' };
	if (mode === 'run' && result?.state === 'pass') return {};
	if (!errors.length) return { broken: 'vitest did not run this case. Remove `skip`, `todo` or `only`.' };
	const inHook = Object.values(result.hooks ?? {}).some((state) => state !== 'pass');
	const asserted = !inHook && errors.every((error) => error.name === 'AssertionError');
	return asserted ? { wrong: errors.map(plain).join('\n') } : { broken: describe(errors) };
}

function cases(task, titles, around) {
	if (task.type !== 'suite') return [{ titles, ...verdict(task, around) }];
	const errors = [...around, ...(task.result?.errors ?? [])];
	if (!task.tasks.length) return [{ titles, broken: describe(errors) || 'There is no case in here.' }];
	return task.tasks.flatMap((child) => cases(child, [...titles, child.name], errors));
}

const reporter = {
	onFinished(finished = [], unhandled = []) {
		// An error that names no file counts against all of them.
		const fileOf = (error) => resolve(error.VITEST_TEST_PATH ?? '');
		const from = (path) => unhandled.filter((error) => fileOf(error) === path || !files.includes(fileOf(error)));
		const results = finished.map((file) => [file.filepath, cases(file, [], from(file.filepath))]);
		writeFileSync('results.json', JSON.stringify(Object.fromEntries(results)));
	}
};

const fromWorkspace = {
	name: 'owui-tests',
	enforce: 'pre',
	resolveId(id, importer) {
		if (id === '$app/environment') return '\0environment';
		// Our files lie outside the workspace, and take their packages from it.
		if (/^[@\w]/.test(id) && !importer?.startsWith(workspace))
			return this.resolve(id, `${workspace}/package.json`, { skipSelf: true });
	},
	load: (id) => (id === '\0environment' ? 'export const browser = false, dev = false;' : null)
};

writeFileSync('setup.mjs', "import { beforeEach, expect } from 'vitest'; beforeEach(() => expect.hasAssertions());");

export default {
	// vite-node takes any path that has this name in it for a cached file, so it must be a rare one.
	cacheDir: 'cache-of-this-vitest-run',
	plugins: [fromWorkspace],
	resolve: { alias: { $lib: `${workspace}/src/lib` } },
	define: { APP_VERSION: JSON.stringify(version), APP_BUILD_HASH: '"test"', APP_BUILD_CHANNEL: '"test"' },
	server: { ws: false, fs: { strict: false } },
	// One `JSON.parse` for a locale, where the default makes a module with an export for each key.
	json: { stringify: true },
	test: {
		include: files.map((file) => file.replace(/[()[\]{}*?!+@|]/g, '\\$&')),
		exclude: [],
		setupFiles: ['setup.mjs'],
		reporters: [reporter],
		allowOnly: false,
		cache: false,
		testTimeout: 120_000,
		hookTimeout: 120_000,
		// Each file gets the target's modules anew, while packages are loaded once.
		pool: 'threads',
		poolOptions: { threads: { singleThread: true } }
	}
};
