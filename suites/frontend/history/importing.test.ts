import { describe, expect, it } from 'vitest';
import { convertOpenAIChats, createMessagesList } from '$lib/utils';
import { table } from '../table';

/** A conversation as ChatGPT exports it, from rows of text, role and the parent's text. The last row is shown. */
function exported(rows: string[][]) {
	const mapping = { root: { id: 'root', message: null, parent: null, children: [] } };
	for (const [id, role, parent] of rows) {
		const message = { author: { role }, content: { content_type: 'text', parts: [id] } };
		mapping[id] = { id, message, parent, children: [] };
		mapping[parent].children.push(id);
	}
	return { title: 'Trip', create_time: 100.7, update_time: 200.2, mapping, current_node: rows.at(-1)[0] };
}

const greeting = [
	['Hi', 'user', 'root'],
	['Hello', 'assistant', 'Hi']
];

describe('a chat from ChatGPT', () => {
	function shown(rows: string[][]) {
		const { history } = convertOpenAIChats([exported(rows)])[0].chat;
		return createMessagesList(history, history.currentId).map(({ role, content }) => `${role}: ${content}`);
	}

	table(shown, {
		'shows its messages in order': [greeting, ['user: Hi', 'assistant: Hello']],
		'leaves out system and tool messages': [
			[
				['Be kind', 'system', 'root'],
				['Hi', 'user', 'Be kind'],
				['42', 'tool', 'Hi'],
				['Hello', 'assistant', '42']
			],
			['user: Hi', 'assistant: Hello']
		],
		'shows one of two answers to a question @marks known_bug("Branches of a ChatGPT export are chained into one")': [
			[...greeting, ['Hey', 'assistant', 'Hi']],
			['user: Hi', 'assistant: Hey']
		]
	});

	it('keeps its title and times, beside an entry that is a folder', () => {
		const chats = convertOpenAIChats([{ title: 'A project' }, exported(greeting)]);

		expect(chats).toMatchObject([{ title: 'Trip', created_at: 100, updated_at: 200 }]);
	});
});
