import { describe, expect, it } from 'vitest';
import languages from '$lib/i18n/locales/languages.json';

const files = import.meta.glob('$lib/i18n/locales/*/translation.json', {
	eager: true,
	query: '?raw',
	import: 'default'
});
const locales: Record<string, Record<string, string>> = Object.fromEntries(
	Object.entries(files).map(([path, text]) => [path.split('/').at(-2), JSON.parse(text)])
);
const english = locales['en-US'];

const PLURAL = /_(zero|one|two|few|many|other)$/;
const placeholders = (text: string) => [...text.matchAll(/{{-?\s*(.+?)\s*(?:,.*?)?}}/g)].map((match) => match[1]);
const original = (key: string) => english[key] || english[key.replace(PLURAL, '_other')] || key;

/** It has a placeholder for which the app gives no value, or the braces of half a one. */
function showsBraces(key: string, text: string) {
	const given = [...placeholders(original(key)), ...placeholders(key), ...(PLURAL.test(key) ? ['count'] : [])];
	const halves = (each: string) => /{{|}}/.test(each.replace(/{{.+?}}/g, ''));
	return placeholders(text).some((name) => !given.includes(name)) || (halves(text) && !halves(original(key)));
}

/** It leaves a value out. The form for none, one or two may say its number in words. */
function dropsValue(key: string, text: string) {
	const needed = placeholders(original(key)).filter((name) => !(/_(zero|one|two)$/.test(key) && /^count$/i.test(name)));
	return !showsBraces(key, text) && needed.some((name) => !placeholders(text).includes(name));
}

const faults = (codes: string[], isFaulty: (key: string, text: string) => boolean) =>
	codes.flatMap((code) =>
		Object.entries(locales[code])
			.filter(([key, text]) => text && isFaulty(key, text))
			.map(([key, text]) => `${code}: ${key} -> ${text}`)
	);

it('every placeholder of every language can be filled', () => {
	expect(showsBraces('Hi {{name}}', 'Hallo {{Name}}')).toBe(true);
	expect(faults(Object.keys(locales), showsBraces)).toEqual([]);
});

describe('every value is shown', () => {
	it('in Catalan @marks known_bug("ca-ES leaves out the number of stale files")', () => {
		expect(faults(['ca-ES'], dropsValue)).toEqual([]);
	});

	it('in the other languages', () => {
		const others = Object.keys(locales).filter((code) => code !== 'ca-ES');

		expect(dropsValue('Hi {{name}}', 'Hallo')).toBe(true);
		expect(faults(others, dropsValue)).toEqual([]);
	});
});

it('the language menu offers each translation once', () => {
	expect(languages.map(({ code }) => code).sort()).toEqual(Object.keys(locales).sort());
});

it('every key that is an id has English words @marks since("0.11.4")', () => {
	const ids = Object.keys(english).filter((key) => /^settings\.\S+$/.test(key));

	expect(ids).not.toEqual([]);
	expect(ids.filter((key) => !english[key])).toEqual([]);
});
