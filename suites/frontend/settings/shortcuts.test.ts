// @marks since("0.11.0")
import { afterEach, describe, expect, it, vi } from 'vitest';
import { table } from '../table';

/** The module looks at the platform once, when it is loaded. */
function on(userAgent: string) {
	vi.stubGlobal('navigator', { userAgent });
	vi.resetModules();
	return import('$lib/shortcuts');
}

function press(keys: string) {
	const held = keys.split('+');
	const modifiers = ['ctrl', 'meta', 'alt', 'shift'].map((name) => [`${name}Key`, held.includes(name)]);
	return { key: held.at(-1), ...Object.fromEntries(modifiers) };
}

afterEach(() => void vi.unstubAllGlobals());

describe('on Linux', () => {
	table(async (keys: string) => (await on('Linux')).matchKeybinding(press(keys)), {
		'Ctrl+K searches': ['ctrl+k', 'search'],
		'Ctrl+Shift+O starts a chat': ['ctrl+shift+O', 'newChat'],
		'a shifted quote starts a temporary chat': ['ctrl+shift+"', 'newTemporaryChat'],
		'a shifted semicolon copies the code': ['ctrl+shift+:', 'copyLastCodeBlock'],
		'Shift+Escape goes to the input': ['shift+Escape', 'focusInput'],
		'one more modifier is another shortcut': ['ctrl+alt+k', null],
		'the system key is not Ctrl': ['meta+k', null],
		'a modifier alone matches no unbound action': ['ctrl+Control', null]
	});
});

describe('on a Mac', () => {
	table(async (keys: string) => (await on('Macintosh')).matchKeybinding(press(keys)), {
		'Cmd+K searches': ['meta+k', 'search'],
		'Ctrl+K is left to the text field': ['ctrl+k', null]
	});
});

describe('a shortcut is written', () => {
	table(async (platform: string) => (await on(platform)).formatChord('Cmd+Shift+O'), {
		'with Ctrl on Windows': ['Windows', 'Ctrl+Shift+O'],
		'in symbols on a Mac': ['Macintosh', '⌘⇧O']
	});
});

it('a saved shortcut replaces the default until it is reset', async () => {
	const { loadKeybindings, matchKeybinding, resetKeybindings } = await on('Linux');
	const actions = () => ['ctrl+k', 'ctrl+j'].map((keys) => matchKeybinding(press(keys)));

	loadKeybindings({ search: 'Cmd+J' });
	expect(actions()).toEqual([null, 'search']);

	resetKeybindings();
	expect(actions()).toEqual(['search', null]);
});
