// @marks since("0.11.4")
import { describe, expect, it } from 'vitest';
import { entriesToI18n, i18nToEntries, validateDictionary, validateI18n } from '$lib/utils/translationDictionary';

describe("an admin's own translation", () => {
	it('may put the placeholders in another order', () => {
		const dictionary = { '{{a}} of {{b}}': '{{ b }}: {{a}}' };

		expect(validateDictionary(dictionary)).toEqual({ '{{a}} of {{b}}': '{{ b }}: {{a}}' });
	});

	it.each([
		['without a placeholder', { 'Hi {{name}}': 'Hallo' }, /placeholders/],
		['with a translated placeholder', { 'Hi {{name}}': 'Hallo {{Name}}' }, /placeholders/],
		['that is no text', { Hi: 1 }, /must be a string/],
		['in a list', ['Hallo'], /JSON object/]
	])('is refused %s', (_, dictionary, message) => {
		expect(() => validateDictionary(dictionary)).toThrow(message);
	});

	it('is not saved while it is blank', () => {
		expect(validateI18n({ de: { Hi: 'Hallo', Bye: ' ' }, fr: { Hi: '' } })).toEqual({ de: { Hi: 'Hallo' } });
	});

	it('comes back unchanged from the editor', () => {
		const saved = { de: { Hi: 'Hallo', Bye: 'Tschüss' }, fr: { Hi: 'Salut' } };

		expect(entriesToI18n(i18nToEntries(saved))).toEqual(saved);
	});
});
