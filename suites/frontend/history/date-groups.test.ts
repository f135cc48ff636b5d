import { afterEach, describe, vi } from 'vitest';
import { getTimeRange } from '$lib/utils';
import { table } from '../table';

afterEach(() => void vi.useRealTimers());

describe('the sidebar files a chat', () => {
	function heading([now, written]: string[]) {
		vi.setSystemTime(new Date(now));
		return getTimeRange(Date.parse(written) / 1000);
	}

	table(heading, {
		'from this morning under Today': [['2026-06-15T23:59', '2026-06-15T00:00'], 'Today'],
		'from just before midnight under Yesterday': [['2026-06-15T00:01', '2026-06-14T23:59'], 'Yesterday'],
		'from the last day of the year under Yesterday @marks regression(31973, fixed_in="0.12.0")': [
			['2026-01-01T12:00', '2025-12-31T12:00'],
			'Yesterday'
		],
		'of a week ago under the last 7 days': [['2026-06-15T12:00', '2026-06-08T12:00'], 'Previous 7 days'],
		'of eight days ago under the last 30': [['2026-06-15T12:00', '2026-06-07T12:00'], 'Previous 30 days'],
		'from earlier this year under its month': [['2026-06-15T12:00', '2026-01-15T12:00'], 'January'],
		'from this day last year under its year': [['2026-06-15T12:00', '2025-06-15T12:00'], '2025']
	});
});
