import { describe } from 'vitest';
import { cleanText, getMessageContentParts } from '$lib/utils';
import { table } from '../table';

describe('what is read aloud', () => {
	table(cleanText, {
		'has no emphasis marks': ['**Bold**, *slanted*, ~~gone~~ and `code`', 'Bold, slanted, gone and code'],
		'has the words of a link, and not its address': ['See [the guide](https://example.com/a)', 'See the guide'],
		'has no heading, list or quotation marks': ['## Plan\n- one\n2. two\n> three', 'Plan\none\ntwo\nthree'],
		'has no code block': ['Before\n```js\nrun()\n```\nAfter', 'Before\nAfter'],
		'has no emoji, joined or not': ['Yes❤️👨‍👩‍👧‍👦🇫🇷!', 'Yes!'],
		'keeps digits and the hash sign': ['Room #12', 'Room #12'],
		'keeps the words of a snake_case name apart @marks known_bug("Underscores inside a word are taken for italics")': [
			'Set max_token_count',
			'Set max_token_count'
		]
	});
});

describe('a reply is cut for speech', () => {
	const first = 'This first sentence is long enough to be spoken alone.';
	const thought = '<details type="reasoning">\n<summary>Hmm</summary>\nSecret\n```\ncode\n```\nplan\n</details>';

	table(([text, mode]) => getMessageContentParts(text, mode), {
		'at the end of a sentence': [
			[`${first} And more!`, 'punctuation'],
			[first, 'And more!']
		],
		'with short sentences joined': [['Yes. No. Maybe.', 'punctuation'], ['Yes. No. Maybe.']],
		'never inside a number': [
			[`${first.slice(0, -1)} 3.14 times.`, 'punctuation'],
			[`${first.slice(0, -1)} 3.14 times.`]
		],
		'by paragraph': [
			['One. Two.\n\nThree.', 'paragraphs'],
			['One. Two.', 'Three.']
		],
		'never inside a code block': [
			['One\n```\na.\n\nb.\n```\nTwo', 'paragraphs'],
			['One', 'Two']
		],
		'not at all': [[`${first}\nMore.`, 'none'], [`${first}\nMore.`]],
		'without reasoning that holds code': [[`${thought}\nAnswer.`, 'paragraphs'], ['Answer.']]
	});
});
