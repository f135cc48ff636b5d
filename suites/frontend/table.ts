import { expect, it } from 'vitest';

/** One case for each row, which is `title: [input, expected]`. */
export function table<Input>(act: (input: Input) => unknown, rows: Record<string, [Input, unknown]>) {
	for (const [title, [input, expected]] of Object.entries(rows)) {
		it(title, async () => {
			expect(await act(input)).toEqual(expected);
		});
	}
}
