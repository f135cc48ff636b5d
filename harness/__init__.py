"""The harness that every suite shares: it boots an Open WebUI and tests it from outside."""
