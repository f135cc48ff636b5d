from xml.etree import ElementTree

import pytest

from harness.instance.http import ok
from harness.wait import wait_for


@pytest.mark.parametrize("path", ["/health", "/health/db", "/ready"])
def test_a_probe_needs_no_account(instance, path):
    assert instance.anonymous().get(path).json() == {"status": True}


def test_the_version_is_the_same_everywhere(instance, user, target):
    version = instance.anonymous().get("/api/version").json()["version"]

    assert version == target.code.version
    assert ok(instance.anonymous().get("/api/config"))["version"] == version
    assert user.client().get("/api/version/updates").json()["current"] == version


def test_the_changelog_has_five_releases_with_the_running_one(instance, target):
    changelog = instance.anonymous().get("/api/changelog").json()

    assert len(changelog) == 5
    assert changelog[str(target.version)].keys() & {"added", "fixed", "changed"}


def test_visitors_get_less_of_the_configuration_than_users(instance, user):
    private = {"permissions", "default_models", "audio", "file"}

    assert private <= user.client().get("/api/config").json().keys()
    assert not private & instance.anonymous().get("/api/config").json().keys()


def test_the_icons_of_the_manifest_are_served(instance):
    manifest = instance.anonymous().get("/manifest.json").json()

    assert (manifest["name"], manifest["start_url"]) == ("Open WebUI", "/")
    assert {instance.anonymous().get(icon["src"]).content[:4] for icon in manifest["icons"]} == {b"\x89PNG"}


@pytest.mark.regression(31630, fixed_in="0.12.0")
@pytest.mark.parametrize("path", ["/", "/auth"])
def test_a_browser_asks_for_the_apps_page_on_every_visit(instance, path):
    page = instance.anonymous().get(path)

    assert (page.status_code, page.headers.get("cache-control")) == (200, "no-cache")


def test_the_search_description_uses_the_public_address(instance, configure):
    configure("admin", WEBUI_URL="https://chat.example")

    description = ElementTree.fromstring(instance.anonymous().get("/opensearch.xml").text)

    assert description.find("{*}Url").get("template") == "https://chat.example/?q={searchTerms}"


def test_usage_counts_active_people(user):
    def usage():
        return ok(user.client().get("/api/usage"))

    assert wait_for(usage, lambda now: now["user_count"] >= 1, what="an active user")["model_ids"] == []


@pytest.mark.parametrize(("name", "is_download"), [("picture.png", False), ("page.html", True)])
def test_cached_files_go_to_users_and_only_media_is_shown_inline(instance, user, name, is_download):
    file = instance.data_dir / "cache" / name
    file.write_text("Cached")
    instance.until_test_ends.callback(file.unlink)

    served = user.client().get(f"/cache/{name}")

    assert served.text == "Cached"
    assert served.headers.get("content-disposition", "").startswith("attachment") is is_download
    assert instance.anonymous().get(f"/cache/{name}").status_code == 401


def test_the_cache_route_stays_in_its_folder(instance, user):
    file = instance.data_dir / "cache-neighbour.txt"
    file.write_text("Private")
    instance.until_test_ends.callback(file.unlink)

    assert user.client().get(f"/cache/..%2F{file.name}").status_code == 404
