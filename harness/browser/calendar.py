"""The calendar's month view, and the dialog of an event."""

import re
from datetime import date, datetime, timedelta

from playwright.sync_api import Locator, Page

from harness.browser.widgets import dialog


class CalendarPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.bar = page.get_by_role("main").get_by_role("navigation")
        self.form = EventForm(page)

    @property
    def next_month(self) -> date:
        """The first day of the month after the one that is shown."""
        heading = self.bar.get_by_text(re.compile(r"^\w+ \d{4}$")).inner_text()
        return (datetime.strptime(heading, "%B %Y").date() + timedelta(days=31)).replace(day=1)

    def press(self, button: str) -> None:
        self.bar.get_by_role("button", name=button, exact=True).click()

    def day(self, number: int) -> Locator:
        """The cell of a day from the 15th to the 22nd. Other numbers can be there twice."""
        label = self.page.locator("> div > span").get_by_text(str(number), exact=True)
        return self.page.get_by_role("main").locator("button").filter(has=label)

    def toggle(self, calendar: str) -> Locator:
        """The button that shows or hides a calendar. Before 0.12.4, the one that deletes it is inside."""
        return self.page.get_by_role("button", name=re.compile(rf"^{re.escape(calendar)}( Delete calendar)?$"))

    def events(self, title: str) -> Locator:
        return self.page.get_by_role("main").locator("button button").filter(has_text=title)


class EventForm:
    def __init__(self, page: Page) -> None:
        self.root = dialog(page)
        self.title = self.root.get_by_placeholder("Event title")
        self.location = self.root.get_by_placeholder("Add location")
        self.date = self.root.locator("input[type=date]")
        self.start = self.root.locator("input[type=time]").first
        self.end = self.root.locator("input[type=time]").last
        self.repeat = self.root.get_by_role("combobox").filter(has_text="No Repeat")

    def press(self, button: str) -> None:
        self.root.get_by_role("button", name=button, exact=True).click()
