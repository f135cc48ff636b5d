import { describe } from 'vitest';
import { extractInputVariables } from '$lib/utils';
import { table } from '../table';

describe('the form of a prompt', () => {
	table(extractInputVariables, {
		'has a text field for each plain variable': ['{{a}} {{ b }} {{a}}', { a: { type: 'text' }, b: { type: 'text' } }],
		'takes a type and a flag': ['{{a | textarea:required}}', { a: { type: 'textarea', required: true } }],
		'takes a type by name': ['{{a | type=date}}', { a: { type: 'date' } }],
		'takes options with colons in them': [
			'{{a | select:options=["9:00","10:30"]:default="9:00"}}',
			{ a: { type: 'select', options: ['9:00', '10:30'], default: '9:00' } }
		],
		'takes an address as a default': [
			'{{a | url:default="https://example.com/?b=c"}}',
			{ a: { type: 'url', default: 'https://example.com/?b=c' } }
		],
		'keeps the type of a variable that is used again': ['{{a}} {{a | number}} {{a}}', { a: { type: 'number' } }]
	});
});
