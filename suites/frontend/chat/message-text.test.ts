import { describe } from 'vitest';
import { getCodeBlockContents, processDetails, removeAllDetails, replaceTokens, splitStream } from '$lib/utils';
import { table } from '../table';

const fenced = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const folded = (type: string, body: string) => `<details type="${type}">\n<summary>Done</summary>\n${body}\n</details>`;

describe('a name takes the place of its token', () => {
	table((text: string) => replaceTokens(text, 'Tutor', 'Ann'), {
		'in any case': ['{{char}} greets {{USER}}', 'Tutor greets Ann'],
		'but not in inline code': ['`{{user}}` is {{user}}', '`{{user}}` is Ann'],
		'but not in a code block': [`${fenced('', '{{user}}')}{{user}}`, `${fenced('', '{{user}}')}Ann`]
	});
});

describe('an earlier reply goes back to the model', () => {
	table(processDetails, {
		'without its reasoning': [`${folded('reasoning', 'Hmm')}\nFour`, 'Four'],
		'with the result in place of a tool call': [`${folded('tool_calls', '&quot;sunny&quot;')}\nGo`, '"sunny"\nGo'],
		'with a result from the older attribute': ['<details type="tool_calls" result="a &amp; b"></details>', 'a & b'],
		'with a folded block that the model wrote': ['<details>More</details>', '<details>More</details>'],
		'without reasoning that holds code @marks known_bug("Reasoning with a backtick in it is not removed")': [
			`${folded('reasoning', 'Try `sum`')}\nFour`,
			'Four'
		],
		'with the dollars of a result @marks known_bug("`$$` in a tool result is read as a replacement pattern")': [
			folded('tool_calls', 'Price range: $$'),
			'Price range: $$'
		]
	});
});

describe('a copied reply', () => {
	table(removeAllDetails, {
		'has no folded blocks, and the text between them': [
			`${folded('reasoning', fenced('py', 'x'))}One${folded('tool_calls', '1')} two`,
			'One two'
		],
		'keeps the HTML of a code block @marks known_bug("A details element inside a code block is removed")': [
			fenced('html', '<details>Question</details>').trim(),
			fenced('html', '<details>Question</details>').trim()
		]
	});
});

describe('an artifact', () => {
	const page = (html: string, css = '', js = '') => ({ html, css, js });

	table((text: string) => getCodeBlockContents(text).htmlGroups, {
		'is made of the HTML, CSS and script of a reply': [
			fenced('html', '<p>') + fenced('css', 'p {}') + fenced('js', 'go()'),
			[page('<p>', 'p {}', 'go()')]
		],
		'starts anew at each HTML block': [
			fenced('html', '<a>') + fenced('HTML', '<b>') + fenced('css', 'b {}'),
			[page('<a>'), page('<b>', 'b {}')]
		],
		'takes nothing from other languages': [fenced('python', 'go()') + fenced('html', '<p>'), [page('<p>')]],
		'takes nothing from the reasoning': [
			folded('reasoning', fenced('html', '<a>')) + fenced('html', '<b>'),
			[page('<b>')]
		]
	});
});

describe('a stream gives whole lines', () => {
	async function lines(chunks: string[]) {
		const read: string[] = [];
		for await (const line of ReadableStream.from(chunks).pipeThrough(splitStream('\n'))) read.push(line);
		return read;
	}

	table(lines, {
		'wherever its chunks end': [
			['o', 'ne\ntw', 'o\nthree\n'],
			['one', 'two', 'three']
		],
		'and the last one without a line end': [['one\ntwo'], ['one', 'two']]
	});
});
