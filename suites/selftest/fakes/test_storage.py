"""The storage stand-ins, as their vendors' clients see them."""

from harness.fakes.storage.azure import KEY, AzureBlobs
from harness.fakes.storage.gcs import CloudStorage

NAME = "a/März 100% +1.bin"
CONTENT = bytes(range(256)) + b"\r\n"


def test_azures_client_stores_lists_reads_and_deletes(fake, in_backend):
    store = fake(AzureBlobs)
    store.put("old", b"Old")

    seen = in_backend(
        """
        import json, sys
        from azure.core.exceptions import HttpResponseError
        from azure.storage.blob import ContainerClient

        url, key, name, content = sys.argv[1:]
        ours, strangers = (ContainerClient(url, "documents", credential=each) for each in (key, "b3RoZXI="))

        def error_of(call, *arguments):
            try:
                call(*arguments)
            except HttpResponseError as error:
                return error.error_code

        ours.upload_blob(name, bytes.fromhex(content))
        listed, read = [blob.name for blob in ours.list_blobs()], ours.download_blob(name).readall().hex()
        ours.delete_blob("old")
        errors = [error_of(ours.download_blob, "old"), error_of(ours.upload_blob, name, b"x")]
        errors.append(error_of(strangers.delete_blob, name))
        print(json.dumps([listed, read, errors]))
        """,
        *(store.env["AZURE_STORAGE_ENDPOINT"], KEY, NAME, CONTENT.hex()),
    )

    assert seen == [[NAME, "old"], CONTENT.hex(), ["BlobNotFound", "BlobAlreadyExists", "AuthenticationFailed"]]
    assert store.objects() == {NAME: CONTENT}


def test_googles_client_stores_lists_reads_and_deletes(fake, in_backend):
    store = fake(CloudStorage)
    store.put("old", b"Old")

    seen = in_backend(
        """
        import json, os, sys
        from google.cloud import storage

        os.environ["STORAGE_EMULATOR_HOST"], name, content = sys.argv[1:]
        os.environ["NO_GCE_CHECK"] = "true"
        bucket = storage.Client.create_anonymous_client().bucket("documents")
        bucket.blob(name).upload_from_string(bytes.fromhex(content))
        listed = [blob.name for blob in bucket.list_blobs()]
        read = bucket.get_blob(name).download_as_bytes(checksum="md5").hex()
        bucket.blob("old").delete()
        print(json.dumps([listed, read, bucket.get_blob("old")]))
        """,
        *(store.url, NAME, CONTENT.hex()),
    )

    assert seen == [[NAME, "old"], CONTENT.hex(), None]
    assert store.objects() == {NAME: CONTENT}
