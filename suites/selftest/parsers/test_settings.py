import os
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.settings import read_settings

padding = st.text(" \t\r\n", max_size=2)
SWITCHES = {"1": True, "true": True, "True": True, "YES": True, "on": True, "0": False, "False": False, "no": False}


def settings_with(**env):
    with patch.dict(os.environ, env, clear=True):
        return read_settings()


@given(st.sampled_from(sorted(SWITCHES)), padding, padding)
def test_a_switch_is_read_however_it_is_typed(word, before, after):
    assert settings_with(OWUI_TEST_REDIS=before + word + after).redis is SWITCHES[word]


@given(padding)
def test_an_empty_variable_is_an_unset_one(blank):
    assert settings_with(OWUI_TEST_PRELOAD=blank, OWUI_TEST_TARGET=blank, OWUI_TEST_SLOW=blank) == settings_with()


@pytest.mark.parametrize("word", ["postgres", "PostgreSQL", "Postgres\r"])
def test_postgres_has_several_spellings(word):
    assert settings_with(OWUI_TEST_DATABASE=word).database == "postgres"


def test_a_version_may_start_with_v_and_a_folder_at_home():
    settings = settings_with(OWUI_TEST_VERSION="v0.12.4", OPEN_WEBUI_LOG_DIR="~/my logs", HOME="/somewhere")

    assert (settings.version, str(settings.log_dir)) == ("0.12.4", "/somewhere/my logs")


def test_every_bad_setting_is_named_at_once():
    bad = {"OWUI_TEST_DATABASE": "mysql", "OWUI_TEST_REDIS": "maybe", "OWUI_TEST_SLOW": "-1", "OWUI_TEST_VERSION": "x"}

    with pytest.raises(HarnessError) as refusal:
        settings_with(**bad)

    assert [name for name, value in bad.items() if f"{name}={value!r}" not in str(refusal.value)] == []
