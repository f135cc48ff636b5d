import { Marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { processResponseContent } from '$lib/utils';
import citations from '$lib/utils/marked/citation-extension';
import colonFences from '$lib/utils/marked/colon-fence-extension';
import details from '$lib/utils/marked/extension';
import footnotes from '$lib/utils/marked/footnote-extension';
import maths from '$lib/utils/marked/katex-extension';
import { mentionExtension } from '$lib/utils/marked/mention-extension';
import { disableSingleTilde } from '$lib/utils/marked/strikethrough-extension';
import { table } from '../table';

// In the order in which a chat message registers them.
const mentions = { extensions: ['@', '#', '$'].map((triggerChar) => mentionExtension({ triggerChar })) };
const marked = new Marked(maths(), details(), citations(), footnotes(), colonFences(), disableSingleTilde, mentions);
marked.use({ breaks: true });

const flat = (tokens) => tokens.flatMap((token) => [token, ...flat(token.tokens ?? token.items ?? [])]);
const tokensOf = (text: string) => flat(marked.Lexer.lex(processResponseContent(text), marked.defaults));
const found = (type: RegExp, show) => (text: string) =>
	tokensOf(text)
		.filter((token) => type.test(token.type))
		.map(show);

describe('a formula is found', () => {
	table(
		found(/Katex/, (token) => token.text.trim()),
		{
			'between dollars @marks smoke': ['So $a^2$ it is', ['a^2']],
			'between escaped parentheses': ['So \\(a^2\\) it is', ['a^2']],
			'between escaped brackets': ['\\[\na^2\n\\]', ['a^2']],
			'in an equation environment': ['\\begin{equation}\na=b\n\\end{equation}', ['a=b']],
			'over several lines': ['$$\na \\\\\nb\n$$', ['a \\\\\nb']],
			'twice in a line': ['$a$ and $b$', ['a', 'b']],
			'inside parentheses': ['It holds ($a$).', ['a']],
			'between Chinese characters': ['面积是$a^2$平方米', ['a^2']],
			'in a list item': ['- first $a$\n- second $b$', ['a', 'b']],
			'with its stars and underscores intact': ['$a_1 * b_2 * c$', ['a_1 * b_2 * c']],
			'with an escaped dollar in it': ['$a = \\$5$', ['a = \\$5']],
			'but not between two prices': ['$x$ costs $5 to $10', ['x']],
			'after a price @marks known_bug("A price opens a formula that runs to the end of the next one")': [
				'It costs $5, so $x$ is five',
				['x']
			],
			'but not in inline code': ['`$a$` gives $b$', ['b']],
			'but not in a code block': ['```\n$$\na\n$$\n```\n\n$b$', ['b']],
			'but not before its end has streamed in': ['$a$ and $$b + ', ['a']]
		}
	);
});

describe('a formula stands on its own line', () => {
	table(
		found(/Katex/, (token) => token.displayMode),
		{
			'between double dollars': ['$$a$$', [true]],
			'but not between single ones': ['$a$', [false]]
		}
	);
});

describe('a citation names its sources', () => {
	table(
		found(/citation/, (token) => token.citationIdentifiers),
		{
			'alone': ['True [1].', [['1']]],
			'in a list': ['True [1, 12].', [['1', '12']]],
			'side by side': ['True [1][2,3].', [['1', '2', '3']]],
			'with a place in the source': ['True [1#page-4].', [['1#page-4']]],
			'but an index in code is none': ['`rows[0]` is first [2]', [['2']]],
			'but a footnote is none': ['True[^1] [2]', [['2']]]
		}
	);
});

describe('a folded block', () => {
	const block = (body: string, attributes = '') =>
		`<details${attributes}>\n<summary>Thought</summary>\n${body}\n</details>`;

	table(
		found(/details/, (token) => [token.summary, token.text, token.attributes]),
		{
			'has a summary, a body and attributes': [
				block('Hmm', ' type="reasoning" duration="3"'),
				[['Thought', 'Hmm', { type: 'reasoning', duration: '3' }]]
			],
			'keeps a code block with blank lines': [block('```\na\n\nb\n```'), [['Thought', '```\na\n\nb\n```', {}]]],
			'stays apart from the next one': [
				`${block('One')}\n${block('Two')}`,
				[
					['Thought', 'One', {}],
					['Thought', 'Two', {}]
				]
			]
		}
	);

	it('ends at its own closing tag when another is inside', () => {
		expect(tokensOf(block(block('Deep')))[0]).toMatchObject({ type: 'details', text: block('Deep') });
	});
});

describe('a colon fence', () => {
	table(
		found(/colonFence/, (token) => [token.fenceType, token.text]),
		{
			'holds the text up to its end': [':::writing\nDear Ann\n\nHello\n:::\nAfter', [['writing', 'Dear Ann\n\nHello']]],
			'may follow a paragraph': ['Here:\n:::note\nHi\n:::', [['note', 'Hi']]],
			'waits for its end': [':::note\nOne\n:::\n\n:::note\nTw', [['note', 'One']]]
		}
	);
});

describe('a mention', () => {
	table(
		found(/mention/, (token) => [token.triggerChar, token.id, token.label]),
		{
			'of a person has an id and a name': ['Hi <@U:42|Ann Lee>!', [['@', 'U:42', 'Ann Lee']]],
			'of a model may have a colon and a slash in its id': ['<@M:org/big:8b|Big>', [['@', 'M:org/big:8b', 'Big']]],
			'of a channel is told apart': ['See <#C:7|general>', [['#', 'C:7', 'general']]],
			'without a name shows its id': ['Hi <@ann>', [['@', 'ann', 'ann']]]
		}
	);
});

describe('emphasis', () => {
	table(
		found(/^(del|strong|footnote)$/, (token) => `${token.type}: ${token.text}`),
		{
			'strikes out between double tildes only': ['~~old~~ 5~10 or 20~30', ['del: old']],
			'is bold around Chinese parentheses': ['这是**重点（一）**内容', ['strong: 重点（一）']],
			'is bold around Chinese quotation marks': ['他说**“好”**就走了', ['strong: “好”']],
			'raises a footnote': ['True[^note-1]', ['footnote: note-1']],
			'is bold between two ranges @marks known_bug("Markdown between two single tildes is shown raw")': [
				'Take 5~10 **large** or 20~30 small',
				['strong: large']
			]
		}
	);
});
