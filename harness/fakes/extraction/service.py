"""The calls of each extraction service. They differ in shape, and all give the same scripted pages."""

import io
import zipfile
from base64 import b64decode
from typing import Any

from starlette.responses import JSONResponse, Response

from harness.fakes.base import Fake, Received, route
from harness.fakes.extraction.engines import ENGINES, KEY

_AZURE_MODEL = "/azure/documentintelligence/documentModels/{model}"
_JOB = "job-1"


class Extractor(Fake):
    """Reads `pages` out of any document. `documents` holds those that it was asked to read."""

    name = "extraction service"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.pages: list[str] = []
        self.documents: list[bytes] = []
        # What a service that takes uploads has been given, and not been told to delete.
        self.stored: dict[str, bytes] = {}
        self._announced = ""

    def settings(self, name: str) -> dict[str, Any]:
        """For the section "retrieval": use this one of `ENGINES`."""
        engine = ENGINES[name]
        key = {engine.key_setting: KEY} if engine.key_setting else {}
        return {
            "CONTENT_EXTRACTION_ENGINE": engine.kind,
            engine.url_setting: f"{self.url}/{name}",
            **key,
            **engine.more,
        }

    def answer(self, request: Received) -> Any:
        engine = ENGINES.get(request.path.split("/")[1])
        if engine and engine.credentials and not request.path.endswith("/health"):
            header, value = engine.credentials
            if request.headers.get(header) != value:
                return JSONResponse({"detail": "The key is not valid"}, 401)
        return super().answer(request)

    @property
    def _text(self) -> str:
        return "\n\n".join(self.pages)

    @route("PUT", "/tika-3/tika/text")
    def _tika_3(self, request: Received) -> Any:
        self.documents.append(request.body)
        return {"Content-Type": "application/pdf", "X-TIKA:content": f"\n\n{self._text}\n"}

    @route("PUT", "/tika-4/tika/json/{handler}")
    def _tika_4(self, request: Received, handler: str) -> Any:
        self.documents.append(request.body)
        return {"Content-Type": "application/pdf", "tk:content": self._text}

    @route("POST", "/docling/v1/convert/file")
    def _docling(self, request: Received) -> Any:
        form = request.form()
        self.documents.append(form["files"].content)
        # A blank page has no items, and so no page break in the Markdown.
        filled = {number: text for number, text in enumerate(self.pages, 1) if text}
        items = [{"text": text, "content_layer": "body", "prov": [{"page_no": n}]} for n, text in filled.items()]
        document = {
            "filename": form["files"].filename,
            "md_content": f"\n\n{form.get('md_page_break_placeholder', '')}\n\n".join(filled.values()),
            "json_content": {"texts": items} if "json" in form.get("to_formats", []) else None,
        }
        return {"document": document, "status": "success", "errors": []}

    @route("PUT", "/external/process")
    def _external(self, request: Received) -> Any:
        self.documents.append(request.body)
        return [{"page_content": text, "metadata": {"page": number}} for number, text in enumerate(self.pages)]

    @route("POST", f"{_AZURE_MODEL}:analyze")
    def _azure_start(self, request: Received, model: str) -> Any:
        self.documents.append(request.body)
        result = f"{self.url}{_AZURE_MODEL.format(model=model)}/analyzeResults/{_JOB}?{request.query}"
        return Response(status_code=202, headers={"Operation-Location": result})

    @route("GET", f"{_AZURE_MODEL}/analyzeResults/{_JOB}")
    def _azure_result(self, request: Received, model: str) -> Any:
        pages = [{"pageNumber": number, "spans": []} for number, _ in enumerate(self.pages, 1)]
        result = {"apiVersion": request.query["api-version"], "modelId": model, "content": self._text, "pages": pages}
        return {"status": "succeeded", "analyzeResult": result}

    @route("POST", "/marker")
    def _marker(self, request: Received) -> Any:
        self.documents.append(request.form()["file"].content)
        return {"success": True, "format": "markdown", "output": self._text, "images": {}, "metadata": {}}

    @route("POST", "/marker-cloud")
    def _marker_start(self, request: Received) -> Any:
        self.documents.append(request.form()["file"].content)
        return {"success": True, "request_id": _JOB, "request_check_url": f"{self.url}/marker-cloud/{_JOB}"}

    @route("GET", f"/marker-cloud/{_JOB}")
    def _marker_result(self, request: Received) -> Any:
        return {"status": "complete", "success": True, "markdown": self._text, "page_count": len(self.pages)}

    @route("GET", "/mineru-3/v1/health")
    @route("POST", "/mineru-4/file_parse")
    def _other_version(self, request: Received) -> Any:
        return JSONResponse({"detail": "Not Found"}, 404)

    @route("POST", "/mineru-3/file_parse")
    def _mineru_3(self, request: Received) -> Any:
        upload = request.form()["files"]
        self.documents.append(upload.content)
        return {"backend": "pipeline", "version": "3.0.0", "results": {upload.filename: {"md_content": self._text}}}

    @route("GET", "/mineru-4/v1/health")
    def _mineru_4_health(self, request: Received) -> Any:
        return {"status": "ok"}

    @route("POST", "/mineru-4/v1/uploads")
    def _mineru_4_announce(self, request: Received) -> Any:
        return {"id": _JOB, "status": "pending"}

    @route("PUT", "/mineru-4/v1/uploads/{upload}/content")
    @route("PUT", "/signed/{upload}")
    def _keep(self, request: Received, upload: str) -> Any:
        self.stored[upload] = request.body
        return Response()

    @route("POST", "/mineru-4/v1/uploads/{upload}/complete")
    def _mineru_4_complete(self, request: Received, upload: str) -> Any:
        return {"id": upload, "status": "completed", "file": {"id": upload}}

    @route("POST", "/mineru-4/v1/parse/jobs")
    def _mineru_4_parse(self, request: Received) -> Any:
        [file] = request.json()["files"]
        self.documents.append(self.stored[file["source"]["file_id"]])
        done = {"output_files": {"markdown": {"file_id": "markdown"}}}
        return {"job_id": _JOB, "status": "completed", "tier": request.json()["tier"] or "standard", "files": [done]}

    @route("GET", "/mineru-4/v1/files/markdown/content")
    def _mineru_4_result(self, request: Received) -> Any:
        return Response(self._text, media_type="text/markdown")

    @route("POST", "/mineru-cloud/file-urls/batch")
    def _mineru_cloud_announce(self, request: Received) -> Any:
        self._announced = request.json()["files"][0]["name"]
        return {"code": 0, "msg": "ok", "data": {"batch_id": _JOB, "file_urls": [f"{self.url}/signed/{_JOB}"]}}

    @route("GET", "/mineru-cloud/extract-results/batch/{batch}")
    def _mineru_cloud_status(self, request: Received, batch: str) -> Any:
        self.documents.append(self.stored[batch])
        result = {"file_name": self._announced, "state": "done", "full_zip_url": f"{self.url}/signed/result.zip"}
        return {"code": 0, "msg": "ok", "data": {"batch_id": batch, "extract_result": [result]}}

    @route("GET", "/signed/result.zip")
    def _mineru_cloud_result(self, request: Received) -> Any:
        with zipfile.ZipFile(saved := io.BytesIO(), "w") as zipped:
            zipped.writestr("layout.json", "{}")
            zipped.writestr("full.md", self._text)
        return Response(saved.getvalue(), media_type="application/zip")

    @route("POST", "/mistral/files")
    def _mistral_upload(self, request: Received) -> Any:
        form = request.form()
        self.stored[_JOB] = form["file"].content
        return {"id": _JOB, "object": "file", "filename": form["file"].filename, "purpose": form["purpose"]}

    @route("GET", "/mistral/files/{upload}/url")
    def _mistral_sign(self, request: Received, upload: str) -> Any:
        return {"url": f"{self.url}/signed/{upload}"}

    @route("DELETE", "/mistral/files/{upload}")
    def _mistral_delete(self, request: Received, upload: str) -> Any:
        del self.stored[upload]
        return {"id": upload, "object": "file", "deleted": True}

    @route("POST", "/mistral/ocr")
    @route("POST", "/mistral-inline/ocr")
    def _mistral_read(self, request: Received) -> Any:
        url = request.json()["document"]["document_url"]
        _, is_inline, encoded = url.partition(";base64,")
        self.documents.append(b64decode(encoded) if is_inline else self.stored[url.removeprefix(f"{self.url}/signed/")])
        pages = [{"index": number, "markdown": text, "images": []} for number, text in enumerate(self.pages)]
        return {"model": request.json()["model"], "pages": pages}

    @route("POST", "/paddle/layout-parsing")
    def _paddle(self, request: Received) -> Any:
        self.documents.append(b64decode(request.json()["file"]))
        pages = [{"markdown": {"text": text, "images": {}}} for text in self.pages]
        return {"errorCode": 0, "errorMsg": "Success", "result": {"layoutParsingResults": pages}}
