import { describe } from 'vitest';
import { isValidHttpUrl, safeLinkUrl } from '$lib/utils';
import { safeImageUrl } from '$lib/utils/safeImageUrl';
import { table } from '../table';

describe('a link @marks since("0.11.4")', () => {
	table((url: string) => safeLinkUrl(url) === url, {
		'may lead to a web page @marks smoke': ['https://example.com/a?b#c', true],
		'may write a mail': ['mailto:ann@example.com', true],
		'may lead to a page of the app': ['/c/42', true],
		'may not run a script': ['javascript:void(0)', false],
		'may not run a script in mixed case, after a space': [' JavaScript:void(0)', false],
		'may not run a script with a tab in its scheme': ['java\tscript:void(0)', false],
		'may not carry a page of its own': ['data:text/html,<p>', false],
		'may not open a local file': ['file:///notes.txt', false]
	});
});

describe('a web address', () => {
	table(isValidHttpUrl, {
		'may have a port': ['http://example.com:8080/a', true],
		'needs a scheme': ['example.com', false],
		'has no other scheme': ['ftp://example.com', false]
	});
});

describe('a picture', () => {
	table((url: string) => safeImageUrl(url), {
		'may come from the app': ['/api/v1/files/1/content', '/api/v1/files/1/content'],
		'may be inline': ['data:image/png;base64,AAAA', 'data:image/png;base64,AAAA'],
		'may come from Gravatar': ['https://www.gravatar.com/avatar/1', 'https://www.gravatar.com/avatar/1'],
		'from another site is replaced': ['https://example.com/a.png', '/favicon.png'],
		'from a site named like Gravatar is replaced': ['https://www.gravatar.com.example.com/avatar/1', '/favicon.png'],
		'that is missing is replaced': ['', '/favicon.png']
		// not asserted
	});
});
