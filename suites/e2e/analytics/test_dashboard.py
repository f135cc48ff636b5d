import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.admin import table_rows
from harness.browser.settings import Settings, path_of
from harness.chat import ask
from harness.client import groups

pytestmark = pytest.mark.since("0.12.4")


@pytest.fixture
def dashboard(admin, make_user, page_for, upstream):
    """After two short answers for one person, and a long one from another model for a member of Crew."""
    chatty, thorough = make_user(name="Chatty"), make_user(name="Thorough")
    groups.create(admin, "Crew", members=[thorough])
    upstream.queue(*(reply.text("Yes", usage=usage) for usage in [(10, 5), (20, 5), (100, 60)]))
    ask(chatty.client(), "And?", after=ask(chatty.client(), "Hello"))
    ask(thorough.client(), "Explain", model="second")
    settings = Settings(page_for(admin, path_of("admin:analytics")))
    expect(table_rows(settings.dialog)).to_have_count(2)
    return settings.dialog


def cells(dashboard, row):
    return table_rows(dashboard).nth(row).get_by_role("cell")


def test_the_totals_and_the_models_add_up(dashboard):
    expect(dashboard.get_by_role("term")).to_have_text(["Tokens", "Input", "Output", "Messages", "Chats", "Users"])
    expect(dashboard.get_by_role("definition")).to_have_text(["200", "130", "70", "3", "2", "2"])
    # Rank, model, messages, users, chats, then input, output and all tokens, and their share.
    expect(cells(dashboard, 0)).to_have_text(["1", "second", "1", "1", "1", "100", "60", "160", "80.0%"])
    expect(cells(dashboard, 1)).to_have_text(["2", "scripted", "2", "1", "1", "30", "10", "40", "20.0%"])


def test_people_are_ranked_by_tokens_or_by_messages(dashboard):
    dashboard.get_by_role("button", name="Users", exact=True).click()
    expect(table_rows(dashboard)).to_contain_text(["Thorough", "Chatty"])

    dashboard.get_by_role("button", name="Messages", exact=True).click()

    expect(table_rows(dashboard)).to_contain_text(["Chatty", "Thorough"])


def test_a_group_narrows_the_figures_to_its_members(dashboard):
    dashboard.get_by_label("User group").select_option(label="Crew")

    expect(dashboard.get_by_role("definition")).to_have_text(["160", "100", "60", "1", "1", "1"])
    expect(table_rows(dashboard)).to_have_count(1)


def test_a_period_in_the_past_has_no_activity(dashboard):
    dashboard.get_by_label("Date range").select_option("custom")
    dashboard.get_by_label("Start date").fill("2020-01-01")
    dashboard.get_by_label("End date").fill("2020-01-31")

    expect(dashboard).to_contain_text("No activity in this period")
    expect(dashboard.get_by_role("definition")).to_have_text(["0"] * 6)
