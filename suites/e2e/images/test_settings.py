"""The admin's Images tab."""

import pytest
from playwright.sync_api import expect

from harness.browser.settings import Settings, path_of
from harness.browser.widgets import toast
from harness.client import config
from harness.wait import wait_for


@pytest.mark.since("0.11.4")
@pytest.mark.regression(31381, fixed_in="0.12.0")
def test_a_connection_is_verified_and_broken_parameters_are_not_saved(admin, configure, images, page_for):
    configure("images", **images.generation("automatic1111"))
    settings = Settings(page_for(admin, path_of("admin:images")))
    settings.button("verify connection").click()
    expect(toast(settings.page, "verified")).to_be_visible()
    parameters = settings.dialog.get_by_placeholder("Enter additional parameters in JSON format")

    parameters.fill('{"cfg_scale": ')
    settings.button("Save").click()

    expect(toast(settings.page, "Invalid JSON format")).to_be_visible()
    parameters.fill('{"cfg_scale": 5}')
    settings.button("Save").click()
    wait_for(lambda: config.read(admin.client(), "images")["AUTOMATIC1111_PARAMS"] == {"cfg_scale": 5}, what="a save")
