import secrets
import subprocess

import pytest

from config.checks import unsafe_settings
from config.stack.supervisor import python_module
from tenants.encryption import UnreadableSecretError, decrypt, encrypt
from tests.support.environment import clean_environment


def test_djangos_deployment_check_is_clean():
    environment = clean_environment(SECRET_KEY=secrets.token_hex(), BASE_URL="https://munshi.example.com")
    command = python_module("django", "check", "--deploy", "--fail-level=WARNING", "--settings=config.settings")

    result = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("name", "safe", "unsafe"),
    [
        ("SECRET_KEY", secrets.token_hex, ["secret", "ab" * 40]),
        ("SECRET_KEY_FALLBACKS", lambda: [secrets.token_hex()], [["secret"]]),
        ("METRICS_TOKEN", secrets.token_hex, ["token"]),
        (
            "BASE_URL",
            lambda: "http://192.168.1.20:8000",
            ["http://munshi.example.com", "munshi.example.com", "http://["],
        ),
        ("HINDSIGHT_URL", lambda: "http://hindsight:8888", ["https://memory.example.com"]),
        ("GROQ_BASE_URL", lambda: "https://model.example.com", ["http://model.example.com"]),
        ("EMAIL_HOST", lambda: "localhost", ["mail.example.com"]),
    ],
)
def test_an_unsafe_setting_is_named(settings, name, safe, unsafe):
    settings.SECRET_KEY, settings.EMAIL_HOST_PASSWORD = secrets.token_hex(), "password"
    settings.EMAIL_HOST = "localhost"
    setattr(settings, name, safe())
    assert list(unsafe_settings()) == []

    for value in unsafe:
        setattr(settings, name, value)
        [problem] = unsafe_settings()
        assert problem.startswith(name.split("_")[0])


def test_a_stored_secret_outlives_a_change_of_key_only_through_the_fallbacks(settings):
    old_key, stored = settings.SECRET_KEY, encrypt("the seed")
    assert "the seed" not in stored

    settings.SECRET_KEY = "a new key"
    with pytest.raises(UnreadableSecretError, match="SECRET_KEY_FALLBACKS"):
        decrypt(stored)

    settings.SECRET_KEY_FALLBACKS = [old_key]
    assert decrypt(stored) == "the seed"
