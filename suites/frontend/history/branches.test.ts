import { describe, expect, it } from 'vitest';
import { convertMessagesToHistory, createMessagesList, sanitizeHistory } from '$lib/utils';
import { table } from '../table';

/** A question with two answers, of which the second is the newer and is shown. */
const chat = () => ({
	currentId: 'second',
	messages: {
		question: { id: 'question', role: 'user', parentId: null, childrenIds: ['first', 'second'], timestamp: 1 },
		first: { id: 'first', role: 'assistant', parentId: 'question', childrenIds: [], timestamp: 2 },
		second: { id: 'second', role: 'assistant', parentId: 'question', childrenIds: [], timestamp: 3 }
	}
});

describe('the shown conversation', () => {
	table((id) => createMessagesList(chat(), id).map((message) => message.id), {
		'runs from the question to the chosen answer @marks smoke': ['first', ['question', 'first']],
		'is empty in a new chat': [null, []],
		'is empty for a message that is gone': ['gone', []]
	});

	it('may be very long', () => {
		const history = convertMessagesToHistory(Array.from({ length: 20_000 }, () => ({ role: 'user' })));

		expect(createMessagesList(history, history.currentId).length).toBe(20_000);
	});

	it('is one branch for a chat that was stored as a list', () => {
		const history = convertMessagesToHistory([{ content: 'Hi' }, { content: 'Hello' }]);

		const [question, answer] = createMessagesList(history, history.currentId);

		expect([question.content, answer.content]).toEqual(['Hi', 'Hello']);
		expect(question.childrenIds).toEqual([answer.id]);
	});
});

describe('a damaged chat is mended on opening', () => {
	function mended(damage) {
		const history = chat();
		damage(history);
		sanitizeHistory(history);
		return history;
	}

	table(mended, {
		'when a message is null': [(history) => (history.messages.lost = null), chat()],
		'when a child is gone': [(history) => history.messages.question.childrenIds.push('gone'), chat()],
		'when the shown message is gone': [(history) => (history.currentId = 'gone'), chat()],
		'when an answer has lost its place': [(history) => (history.messages.first = { timestamp: 2 }), chat()],
		'when the question has lost its role': [(history) => delete history.messages.question.role, chat()],
		'and an older answer that was chosen stays so': [
			(history) => (history.currentId = 'first'),
			{ ...chat(), currentId: 'first' }
		]
	});
});
