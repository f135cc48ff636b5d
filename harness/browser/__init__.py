"""Chromium, and one small page object for each screen. Selectors live here."""
