"""One stand-in for all the services that take the text out of a document."""

from harness.fakes.extraction.engines import ENGINES, KEY
from harness.fakes.extraction.service import Extractor

__all__ = ["ENGINES", "KEY", "Extractor"]
