"""The extraction stand-in and the Outlook message, read by other people's code where the target has some."""

import httpx
import pytest

from harness.client import outlook
from harness.fakes.extraction import ENGINES, KEY, Extractor

AZURE = """
    import io, json, sys
    from azure.ai.documentintelligence import DocumentIntelligenceClient
    from azure.core.credentials import AzureKeyCredential

    client = DocumentIntelligenceClient(sys.argv[1], AzureKeyCredential(sys.argv[2]))
    result = client.begin_analyze_document("prebuilt-read", io.BytesIO(b"scan")).result()
    print(json.dumps([result.model_id, result.content, len(result.pages)]))
"""
OUTLOOK = """
    import json, sys, olefile, oxmsg

    for path in sys.argv[1:]:
        olefile.OleFileIO(path, raise_defects=olefile.DEFECT_UNSURE)
    print(json.dumps([[each.subject, each.html_body] for each in map(oxmsg.Message.load, sys.argv[1:])]))
"""


def test_azures_client_gets_the_pages(fake, in_backend):
    extractor = fake(Extractor)
    extractor.pages = ["One", "Two"]

    assert in_backend(AZURE, f"{extractor.url}/azure", KEY) == ["prebuilt-read", "One\n\nTwo", 2]
    assert extractor.documents == [b"scan"]


@pytest.mark.parametrize("name", ["external", "paddle"])
def test_a_service_refuses_another_key(fake, name):
    url = f"{fake(Extractor).url}/{name}{ENGINES[name].work}"

    assert httpx.post(url, headers={"Authorization": "Bearer another"}).status_code == 401


def test_an_outlook_message_of_any_allowed_size_is_read_back(in_backend, tmp_path):
    written = [[f"Fähre {size}", "x" * size] for size in (1, 63, 64, 65, 511, 512, 513, 4095)]
    for subject, html in written:
        (tmp_path / subject).write_bytes(outlook.message(subject, html))

    assert in_backend(OUTLOOK, *(tmp_path / subject for subject, _ in written)) == written
    with pytest.raises(ValueError, match="Shorten it"):
        outlook.message("Long", "x" * 4096)
