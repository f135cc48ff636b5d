// @marks since("0.12.0")
import { createInstance } from 'i18next';
import { describe } from 'vitest';
import { formatSchedule } from '$lib/utils/schedule';
import { table } from '../table';

const english = createInstance();
await english.init({ lng: 'en-US', resources: {}, keySeparator: false, nsSeparator: false });

// Some versions of Node put a narrow space before AM and PM.
const label = (rule: string) => formatSchedule(rule, english).replace(/\s/g, ' ');

describe('a schedule is put in words', () => {
	table(label, {
		'for one run': ['DTSTART:20260305T143000\nRRULE:FREQ=DAILY;COUNT=1', 'Once · Mar 5 2:30 PM'],
		'for ten runs, which are not one': ['RRULE:FREQ=DAILY;COUNT=10;BYHOUR=9', 'Daily at 9:00 AM'],
		'for some minutes': ['RRULE:FREQ=MINUTELY;INTERVAL=15', 'Every 15 minutes'],
		'for each hour': ['RRULE:FREQ=HOURLY', 'Hourly'],
		'for some hours': ['RRULE:FREQ=HOURLY;INTERVAL=6', 'Every 6 hours'],
		'just after midnight': ['RRULE:FREQ=DAILY;BYHOUR=0;BYMINUTE=5', 'Daily at 12:05 AM'],
		'with the time of its start': ['DTSTART;TZID=Europe/Paris:20260305T081500\nRRULE:FREQ=DAILY', 'Daily at 8:15 AM'],
		'for days of the week': ['RRULE:FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=17', 'Mo, Fr at 5:00 PM'],
		'for a day of the month': ['RRULE:FREQ=MONTHLY;BYMONTHDAY=15;BYHOUR=12', 'Monthly 15 at 12:00 PM'],
		'or shown as it is': ['RRULE:FREQ=YEARLY', 'RRULE:FREQ=YEARLY']
	});
});

describe('two schedules read differently', () => {
	table(([one, other]) => label(one) === label(other), {
		'each day and every third day @marks known_bug("The label ignores the interval of a daily rule")': [
			['RRULE:FREQ=DAILY', 'RRULE:FREQ=DAILY;INTERVAL=3'],
			false
		]
	});
});
