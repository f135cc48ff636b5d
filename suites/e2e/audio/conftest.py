import uuid

import pytest

from harness.fakes.media.speech import Speech


@pytest.fixture
def speech(fake, configure):
    engine = fake(Speech)
    # A server keeps all that it has ever read aloud, but for each model apart.
    configure("audio", tts=engine.tts(MODEL=str(uuid.uuid4())), stt=engine.stt())
    return engine
